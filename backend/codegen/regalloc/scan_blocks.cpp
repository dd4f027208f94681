#include "backend/codegen/regalloc/scan.h"

#include <algorithm>
#include <bit>

// The part of the scan that decides what the registers hold when a block starts. It makes no
// moves: those follow from comparing the two ends of each edge.
namespace lockstep::codegen {
namespace {

/// Registers that loading ahead of a loop leaves for the values that the loop computes.
constexpr int kLoopTemporaries = 3;

} // namespace

void Scan::visitBlock(uint32_t block) {
  block_ = block;
  position_ = function_.blocks[block].first;
  loop_ = loops_.around(block);
  for (const VReg value : liveness_.liveIn(block)) {
    state(value).liveInto = block;
  }
}

void Scan::enterBlock() {
  for (const uint32_t successor : function_.successors(block_)) {
    for (const VReg value : liveness_.liveIn(successor)) {
      state(value).liveOutOf = block_;
    }
  }
  if (block_ == 0) {
    return;
  }

  const uint32_t predecessor = likeliestPredecessor();
  inheritRegisters(predecessor);
  placeParameters(predecessor);

  awaited_ = 0;
  if (loop_ == nullptr) {
    return;
  }
  if (loop_->header == block_ && loop_->innermost) {
    prepareLoop(*loop_);
  }
  const RegisterFile &atHeader = loop_->header == block_ ? registers_ : entries_[loop_->header];
  for (const Register reg : RegistersIn{atHeader.occupied}) {
    if (liveness_.lifetime(atHeader.holder[reg]).definition == loop_->first) {
      awaited_ |= only(reg);
    }
  }
}

void Scan::inheritRegisters(uint32_t predecessor) {
  const bool joins = function_.predecessors(block_).size() > 1;
  const auto stays = [&](VReg value, Register reg) {
    return isLiveIn(value) && (!joins || isWorthKeeping(value, reg));
  };
  const bool fallsThrough = predecessor == block_ - 1;
  for (const Register reg : RegistersIn{registers_.occupied}) {
    if (!fallsThrough || !stays(registers_.holder[reg], reg)) {
      release(reg);
    }
  }
  const RegisterFile &inherited = exits_[predecessor];
  for (const Register reg : RegistersIn{fallsThrough ? 0 : inherited.occupied}) {
    if (stays(inherited.holder[reg], reg)) {
      assign(reg, inherited.holder[reg]);
    }
  }
}

/// Among those that were scanned. Of equally likely ones, the one with most in registers.
uint32_t Scan::likeliestPredecessor() const {
  const auto merit = [&](uint32_t block) {
    return std::pair(function_.blocks[block].weight, std::popcount(exits_[block].occupied));
  };
  uint32_t best = function_.predecessors(block_).front();
  for (const uint32_t predecessor : function_.predecessors(block_).subspan(1)) {
    if (predecessor < block_ && merit(predecessor) > merit(best)) {
      best = predecessor;
    }
  }
  return best;
}

/// Keeping a value that some predecessor lacks means loading it there, so it must be needed soon.
bool Scan::isWorthKeeping(VReg value, Register reg) {
  const auto predecessors = function_.predecessors(block_);
  const auto lacksIt = [&](uint32_t block) {
    return block < block_ && function_.blocks[block].weight != kColdWeight &&
           !exits_[block].holds(reg, value) && exits_[block].find(value) == kNoRegister;
  };
  return std::ranges::none_of(predecessors, lacksIt) ||
         nextUse(value) <= function_.blocks[block_].last ||
         (loop_ != nullptr && liveness_.isUsedIn(value, *loop_));
}

void Scan::placeParameters(uint32_t predecessor) {
  const auto parameters = function_.operandsAt(position_);
  // First those that can stay where their argument is, or go where they are wanted.
  for (size_t index = 0; index < parameters.size(); ++index) {
    const VReg value = parameters[index].vreg();
    RegisterSet free = classOf(value) & ~registers_.occupied;
    if (crossesCall(value) && (free & function_.target.preserved) != 0) {
      free &= function_.target.preserved;
    }
    Register reg = preferredFor(value);
    if (!contains(free & awaited_, reg)) {
      reg = exits_[predecessor].find(function_.arguments(predecessor)[index].vreg());
    }
    if (contains(free, reg) && survives(value)) {
      define(parameters[index], reg);
    }
  }
  for (Operand &parameter : parameters) {
    if (parameter.assigned == kNoRegister && survives(parameter.vreg())) {
      placeParameter(parameter);
    }
    state(parameter.vreg()).preferred = parameter.assigned;
  }
}

/// It stays at home if all that the registers hold is needed sooner.
void Scan::placeParameter(Operand &parameter) {
  const VReg value = parameter.vreg();
  if (const RegisterSet free = classOf(value) & ~registers_.occupied; free != 0) {
    define(parameter, chooseFree(value, free));
    return;
  }
  RegisterSet inherited = 0;
  for (const Register reg : RegistersIn{classOf(value)}) {
    if (liveness_.lifetime(registers_.holder[reg]).definition != position_) {
      inherited |= only(reg);
    }
  }
  if (inherited == 0) {
    return;
  }
  const Register reg = furthest(inherited);
  if (distanceToUse(registers_.holder[reg]) > distanceToUse(value)) {
    release(reg);
    define(parameter, reg);
  }
}

/// Gives registers to what the loop uses and does not define, in place of what it does not use.
void Scan::prepareLoop(const Loop &loop) {
  RegisterSet spare = ~registers_.occupied;
  for (const Register reg : RegistersIn{registers_.occupied}) {
    const VReg value = registers_.holder[reg];
    if (liveness_.lifetime(value).definition < loop.first && !liveness_.isUsedIn(value, loop)) {
      spare |= only(reg);
    }
  }
  const RegisterSet lasting = *nextCall_ <= loop.last ? function_.target.preserved : ~RegisterSet{};

  // Variables choose before constants, which are cheaper to do without.
  for (const bool constants : {false, true}) {
    for (uint32_t position = loop.first; position <= loop.last; ++position) {
      for (const Operand &operand : function_.operandsAt(position)) {
        const bool reads = operand.role == Role::Use || operand.role == Role::UseOrMemory;
        if (reads && function_.info(operand.vreg()).isConstant() == constants &&
            (constants || isLiveIn(operand.vreg()))) {
          preload(operand.vreg(), lasting, spare);
        }
      }
    }
  }
}

void Scan::preload(VReg value, RegisterSet wanted, RegisterSet &spare) {
  const Register current = state(value).current;
  const RegisterSet candidates = classOf(value) & spare & wanted;
  if (contains(wanted, current) || candidates == 0 ||
      std::popcount(classOf(value) & spare) <= kLoopTemporaries) {
    return;
  }
  const RegisterSet free = candidates & ~registers_.occupied;
  const Register reg = free != 0 ? chooseFree(value, free) : furthest(candidates);
  if (free == 0) {
    release(reg);
  }
  if (current != kNoRegister) {
    release(current);
    spare |= only(current);
  }
  assign(reg, value);
  spare &= ~only(reg);
  if (function_.info(value).isConstant()) {
    state(value).keptBy = block_;
  }
}

} // namespace lockstep::codegen
