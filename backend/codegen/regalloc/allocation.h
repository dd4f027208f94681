#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/ir/scratch.h"

#include <lockstep/result.h>

#include <cstdint>

namespace lockstep::codegen {

/// A register, or the home of a value.
struct Location {
  uint32_t id = 0;

  static constexpr Location in(Register reg) { return {reg}; }
  static constexpr Location homeOf(VReg value) { return {kRegisterCount + value.index}; }

  constexpr bool isRegister() const { return id < kRegisterCount; }
  constexpr Register reg() const { return static_cast<Register>(id); }
  constexpr VReg value() const { return VReg{id - kRegisterCount}; }
  bool operator==(const Location &) const = default;
};

struct Move {
  Location to;
  Location from;
};

/// A move, with a register on at least one side, to be made before the instruction at `position`.
struct Edit {
  uint32_t position = 0;
  Move move;
};

struct Allocation {
  /// In the order in which they run.
  ScratchVector<Edit> edits;
  /// By virtual register, for those whose spill slot is used.
  ScratchVector<uint32_t> slotOffsets;
  uint32_t spillBytes = 0;
  RegisterSet usedRegisters = 0;
};

/// Assigns the operands of `function`, and returns the moves that must go between them.
Allocation allocateRegisters(MachineFunction &function);

/// Proves that on every path each operand reads the value that it names, and that each stands
/// where its role allows.
Result<void> checkAllocation(const MachineFunction &function, const Allocation &allocation);

} // namespace lockstep::codegen
