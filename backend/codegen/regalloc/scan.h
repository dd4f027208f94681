#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/codegen/regalloc/allocation.h"
#include "backend/codegen/regalloc/liveness.h"
#include "backend/codegen/regalloc/loops.h"
#include "backend/codegen/regalloc/parallel_move.h"
#include "backend/ir/scratch.h"

#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace lockstep::codegen {

/// Linear scan in its second-chance form.
///
/// One pass over the instructions keeps track of what each register holds. A live value is in one
/// register or else at its home. When registers run out, the lifetime of the value that is needed
/// last is split: it goes home, and competes for a register again at its next use. A block starts
/// from the registers of a predecessor, and moves on the edges mend the differences afterwards, so
/// the work for an edge depends on the number of registers and not on that of live values.
class Scan {
public:
  explicit Scan(MachineFunction &function);

  Allocation run();

private:
  struct RegisterFile {
    RegisterSet occupied = 0;
    std::array<VReg, kRegisterCount> holder;

    bool holds(Register reg, VReg value) const {
      return contains(occupied, reg) && holder[reg] == value;
    }
    Register find(VReg value) const;
  };

  struct ValueState {
    /// Moves along its uses as the scan does.
    const uint32_t *nextUse = nullptr;
    /// A value that it flows into, and with which it would best share a register.
    VReg partner;
    /// The last blocks that were found to have it live on entry and on exit.
    uint32_t liveInto = Liveness::kNever;
    uint32_t liveOutOf = Liveness::kNever;
    /// For a constant: the header of the loop through which it keeps a register.
    uint32_t keptBy = Liveness::kNever;
    /// What it would cost to store it wherever it leaves its register.
    Weight evictionWeight = 0;
    Register current = kNoRegister;
    Register preferred = kNoRegister;
    Register definedIn = kNoRegister;
    bool needsSlot = false;
  };

  /// The order of the moves that stand before one instruction.
  enum class Phase : uint8_t { AfterDefinition, EnteringBlock, ForOperands, LeavingBlock };

  struct PendingEdit {
    Edit edit;
    Phase phase;
    /// It is left out if the value is stored at its definition instead.
    bool isEviction;
  };

  // scan.cpp: registers and the choice among them.
  void findHints();
  void hintBlockArguments(uint32_t block);
  ValueState &state(VReg value) { return values_[value.index]; }
  RegisterSet classOf(VReg value) const {
    return function_.target.allocatable[std::to_underlying(function_.info(value).registerClass)];
  }
  Location locate(VReg value) {
    const Register reg = state(value).current;
    return reg != kNoRegister ? Location::in(reg) : Location::homeOf(value);
  }
  void assign(Register reg, VReg value) {
    registers_.occupied |= only(reg);
    registers_.holder[reg] = value;
    state(value).current = reg;
    usedRegisters_ |= only(reg);
  }
  void release(Register reg) {
    registers_.occupied &= ~only(reg);
    state(registers_.holder[reg]).current = kNoRegister;
  }
  uint32_t nextUse(VReg value) {
    const uint32_t *&next = state(value).nextUse;
    while (*next <= position_) {
      ++next;
    }
    return *next;
  }
  /// Whether it is needed after the current instruction.
  bool survives(VReg value) {
    return nextUse(value) <= function_.blocks[block_].last || isLiveOut(value);
  }
  bool isLiveIn(VReg value);
  bool isLiveOut(VReg value);
  bool crossesCall(VReg value) const;
  uint64_t distanceToUse(VReg value);
  Register furthest(RegisterSet candidates);
  Register preferredFor(VReg value);
  Register chooseFree(VReg value, RegisterSet free, RegisterSet near = 0);
  Register take(VReg value, RegisterSet excluded, RegisterSet near = 0);
  void evict(Register reg);
  void define(Operand &operand, Register reg);
  void addEdit(uint32_t position, Phase phase, Move move);
  void addEviction(uint32_t position, Phase phase, Register reg, VReg value, Weight weight);

  // scan_instructions.cpp
  void allocateInstruction();
  RegisterSet placeFixed(std::span<Operand> operands, RegisterSet clobbered);
  void vacate(Register reg, RegisterSet blocked);
  void commute(std::span<Operand> operands);
  void placeUses(std::span<Operand> operands);
  bool readsFromHome(const Operand &operand);
  void placeEarlyResults(std::span<Operand> operands, RegisterSet clobbered);
  RegisterSet releaseUses(std::span<const Operand> operands);
  void placeSoleResult(Operand &result, RegisterSet freed);
  void placeResults(std::span<Operand> operands, RegisterSet freed);

  // scan_blocks.cpp
  void visitBlock(uint32_t block);
  void enterBlock();
  void inheritRegisters(uint32_t predecessor);
  uint32_t likeliestPredecessor() const;
  bool isWorthKeeping(VReg value, Register reg);
  void placeParameters(uint32_t predecessor);
  void placeParameter(Operand &parameter);
  void prepareLoop(const Loop &loop);
  void preload(VReg value, RegisterSet wanted, RegisterSet &spare);

  // scan_edges.cpp
  bool spillAroundLoop(const Loop &loop);
  void resolveEdge(uint32_t predecessor);

  // scan_spills.cpp
  bool isStoredAtDefinition(VReg value);
  ScratchVector<Edit> editsInOrder() const;
  void placeStores(Allocation &allocation);
  void assignSlots(Allocation &allocation);

  MachineFunction &function_;
  ParallelMove::Parking parking_;
  Loops loops_;
  Liveness liveness_;
  ParallelMove moves_;
  ScratchVector<ValueState> values_;
  ScratchVector<RegisterFile> entries_;
  ScratchVector<RegisterFile> exits_;
  /// The positions of the calls outside cold blocks, and then `kNever`.
  ScratchVector<uint32_t> calls_;
  ScratchVector<PendingEdit> edits_;
  RegisterSet usedRegisters_ = 0;

  RegisterFile registers_;
  uint32_t block_ = 0;
  uint32_t position_ = 0;
  const Loop *loop_ = nullptr;
  const uint32_t *nextCall_ = nullptr;
  /// Those that the current instruction reads, or writes early.
  RegisterSet locked_ = 0;
  /// Those of the loop's parameters, which the values for the next round will want.
  RegisterSet awaited_ = 0;
};

} // namespace lockstep::codegen
