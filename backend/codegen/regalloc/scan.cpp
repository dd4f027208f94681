#include "backend/codegen/regalloc/scan.h"

#include <algorithm>
#include <limits>

namespace lockstep::codegen {
namespace {

constexpr unsigned kLongestHintChain = 4;
constexpr uint8_t kWidestValue = 16;
/// Further than any use within the current loop.
constexpr uint64_t kBeyondLoop = uint64_t{1} << 40U;

ParallelMove::Parking addParking(MachineFunction &function) {
  return {function.addVReg({RegisterClass::General}),
          function.addVReg({RegisterClass::Vector, kWidestValue})};
}

RegisterSet narrowed(RegisterSet set, RegisterSet wish) {
  return (set & wish) != 0 ? set & wish : set;
}

} // namespace

Allocation allocateRegisters(MachineFunction &function) { return Scan(function).run(); }

Scan::Scan(MachineFunction &function)
    : function_(function), parking_(addParking(function)), loops_(function),
      liveness_(function, loops_), moves_(function, parking_), values_(function.vregs.size()),
      entries_(function.blockCount()), exits_(function.blockCount()) {
  for (VReg value{0}; value.index < values_.size(); ++value.index) {
    state(value).nextUse = liveness_.uses(value).data();
    // A wide value can be stored on a path that never lent the memory.
    if (function.info(value).home == Home::Lent && liveness_.lifetime(value).wide) {
      function.vregs[value.index].home = Home::Slot;
    }
  }
  edits_.reserve(function.instructions.size());
  findHints();
  nextCall_ = calls_.data();
}

Allocation Scan::run() {
  for (uint32_t block = 0; block < function_.blockCount(); ++block) {
    visitBlock(block);
    enterBlock();
    entries_[block] = registers_;
    while (position_ < function_.blocks[block].last) {
      ++position_;
      allocateInstruction();
    }
    exits_[block] = registers_;
  }
  bool revised = false;
  for (const Loop &loop : loops_.all()) {
    revised |= spillAroundLoop(loop);
  }
  for (uint32_t block = 1; block < function_.blockCount(); ++block) {
    // With one way in, a block took over every live register as it was.
    if (!revised && function_.predecessors(block).size() == 1 &&
        function_.parameters(block).empty()) {
      continue;
    }
    visitBlock(block);
    for (const uint32_t predecessor : function_.predecessors(block)) {
      resolveEdge(predecessor);
    }
  }
  Allocation allocation{.usedRegisters = usedRegisters_};
  placeStores(allocation);
  assignSlots(allocation);
  return allocation;
}

Register Scan::RegisterFile::find(VReg value) const {
  for (const Register reg : RegistersIn{occupied}) {
    if (holder[reg] == value) {
      return reg;
    }
  }
  return kNoRegister;
}

void Scan::findHints() {
  for (uint32_t index = 0; index < function_.blockCount(); ++index) {
    const MachineBlock &block = function_.blocks[index];
    for (uint32_t position = block.first + 1; position <= block.last; ++position) {
      if (function_.info(function_.instructions[position]).has(kCalls) &&
          block.weight != kColdWeight) {
        calls_.push_back(position);
      }
      const auto operands = function_.operandsAt(position);
      for (const Operand &operand : operands) {
        if (operand.role == Role::TiedDef && !values_[operands[1].index].partner) {
          values_[operands[1].index].partner = operand.vreg();
        } else if (isUse(operand.role) && state(operand.vreg()).preferred == kNoRegister) {
          state(operand.vreg()).preferred = operand.fixed;
        }
      }
    }
    hintBlockArguments(index);
  }
  calls_.push_back(Liveness::kNever);
}

void Scan::hintBlockArguments(uint32_t block) {
  const auto successors = function_.successors(block);
  if (successors.size() != 1) {
    return;
  }
  const auto parameters = function_.parameters(successors.front());
  const bool goesBack = successors.front() <= block;
  for (size_t index = 0; index < parameters.size(); ++index) {
    ValueState &argument = state(function_.arguments(block)[index].vreg());
    if (goesBack || !argument.partner) {
      argument.partner = parameters[index].vreg();
    }
  }
}

bool Scan::isLiveIn(VReg value) {
  const Liveness::Lifetime &lifetime = liveness_.lifetime(value);
  if (lifetime.wide) {
    return lifetime.block < block_ && function_.blocks[block_].first <= lifetime.end;
  }
  return state(value).liveInto == block_ ||
         (loop_ != nullptr && state(value).keptBy == loop_->header);
}

bool Scan::isLiveOut(VReg value) {
  return state(value).liveOutOf == block_ || liveness_.lifetime(value).wide ||
         (loop_ != nullptr && state(value).keptBy == loop_->header);
}

bool Scan::crossesCall(VReg value) const {
  return *nextCall_ < liveness_.lifetime(value).end && !function_.info(value).isConstant();
}

uint64_t Scan::distanceToUse(VReg value) {
  const uint32_t next = nextUse(value);
  uint64_t distance = next - position_;
  if (loop_ != nullptr && next > loop_->last) {
    const uint32_t *cursor = state(value).nextUse;
    const bool usedInNextRound = liveness_.lifetime(value).definition < loop_->first &&
                                 cursor != liveness_.uses(value).data() &&
                                 cursor[-1] >= loop_->first;
    distance = usedInNextRound ? (loop_->last - position_) + (cursor[-1] - loop_->first)
                               : kBeyondLoop + distance;
  }
  // Evicting a constant or a value from outside the loop adds no store here.
  const bool needsNoStore =
      function_.info(value).isConstant() || state(value).evictionWeight != 0 ||
      (loop_ != nullptr && liveness_.lifetime(value).definition < loop_->first);
  return needsNoStore ? distance * 2 : distance;
}

Register Scan::furthest(RegisterSet candidates) {
  Register best = lowest(candidates);
  uint64_t bestDistance = 0;
  for (const Register reg : RegistersIn{candidates}) {
    const uint64_t distance = distanceToUse(registers_.holder[reg]);
    if (distance > bestDistance) {
      best = reg;
      bestDistance = distance;
    }
  }
  return best;
}

Register Scan::preferredFor(VReg value) {
  VReg partner = state(value).partner;
  for (unsigned step = 0; partner && step < kLongestHintChain; ++step) {
    if (state(partner).preferred != kNoRegister) {
      return state(partner).preferred;
    }
    partner = state(partner).partner;
  }
  return state(value).preferred;
}

Register Scan::chooseFree(VReg value, RegisterSet free, RegisterSet near) {
  const RegisterSet preserved = function_.target.preserved;
  if (crossesCall(value)) {
    free = narrowed(free, preserved);
  }
  const Register preferred = preferredFor(value);
  if (contains(free, preferred)) {
    return preferred;
  }
  // The first use of a preserved register costs a save and a restore.
  free = narrowed(free, ~preserved | usedRegisters_);
  free = narrowed(free, ~awaited_);
  free = narrowed(free, near);
  return lowest(narrowed(free, ~preserved));
}

Register Scan::take(VReg value, RegisterSet excluded, RegisterSet near) {
  const RegisterSet allowed = classOf(value) & ~excluded;
  if (const RegisterSet free = allowed & ~registers_.occupied; free != 0) {
    return chooseFree(value, free, near);
  }
  const Register reg = furthest(allowed);
  evict(reg);
  return reg;
}

void Scan::evict(Register reg) {
  addEviction(position_, Phase::ForOperands, reg, registers_.holder[reg],
              function_.blocks[block_].weight);
  release(reg);
}

void Scan::define(Operand &operand, Register reg) {
  const VReg value = operand.vreg();
  operand.assigned = reg;
  assign(reg, value);
  state(value).definedIn = reg;
  if (state(value).partner && preferredFor(value) == kNoRegister) {
    state(state(value).partner).preferred = reg;
  }
}

void Scan::addEdit(uint32_t position, Phase phase, Move move) {
  edits_.emplace_back(Edit{position, move}, phase, false);
}

void Scan::addEviction(uint32_t position, Phase phase, Register reg, VReg value, Weight weight) {
  if (function_.info(value).isConstant()) {
    return;
  }
  Weight &total = state(value).evictionWeight;
  total += std::min(weight, std::numeric_limits<Weight>::max() - total);
  edits_.emplace_back(Edit{position, {Location::homeOf(value), Location::in(reg)}}, phase, true);
}

} // namespace lockstep::codegen
