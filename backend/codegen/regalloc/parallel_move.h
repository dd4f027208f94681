#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/codegen/regalloc/allocation.h"
#include "backend/ir/scratch.h"

#include <array>
#include <cstdint>
#include <span>

namespace lockstep::codegen {

/// Puts moves that happen at once into an order in which none destroys the source of another.
class ParallelMove {
public:
  /// For each class, a value of no other use whose spill slot helps to break cycles.
  using Parking = std::array<VReg, kRegisterClassCount>;

  ParallelMove(const MachineFunction &function, Parking parking)
      : function_(function), parking_(parking) {}

  /// No two moves may have the same destination.
  void add(Location to, Location from) {
    if (to != from) {
      pending_.push_back({to, from});
    }
  }

  /// Takes what was added. Each move of the result has a register on at least one side.
  std::span<const Move> resolve();

private:
  static constexpr uint32_t kNoMove = VReg::kNone;

  struct Traffic {
    uint32_t readers = 0;
    uint32_t writer = kNoMove;
  };

  size_t classOf(Location location) const;
  void emit(Move move);
  void emitChain(Location destination);
  void emitCycle(Location start);

  const MachineFunction &function_;
  Parking parking_;
  ScratchVector<Move> pending_;
  ScratchVector<Move> ordered_;
  /// By location, and all clear between calls.
  ScratchVector<Traffic> traffic_;
};

} // namespace lockstep::codegen
