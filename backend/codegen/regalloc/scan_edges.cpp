#include "backend/codegen/regalloc/scan.h"

#include <algorithm>
#include <limits>

// The part of the scan that makes the two ends of each edge agree.
namespace lockstep::codegen {
namespace {

/// Bounds how often one block is revisited for the loops around it.
constexpr uint32_t kDeepestLoop = 8;

} // namespace

/// A value that a loop evicts and never uses would be loaded again for each round. It is taken out
/// of the registers for the whole loop instead. Returns whether there was any.
bool Scan::spillAroundLoop(const Loop &loop) {
  if (loop.depth > kDeepestLoop) {
    return false;
  }
  const RegisterSet occupied = entries_[loop.header].occupied;
  for (const Register reg : RegistersIn{occupied}) {
    const VReg value = entries_[loop.header].holder[reg];
    const auto losesIt = [&](uint32_t block) {
      return block >= loop.header && !exits_[block].holds(reg, value);
    };
    if (liveness_.lifetime(value).definition >= loop.first ||
        std::ranges::none_of(function_.predecessors(loop.header), losesIt) ||
        liveness_.isUsedIn(value, loop)) {
      continue;
    }
    for (uint32_t block = loop.header; block <= loop.lastBlock; ++block) {
      for (RegisterFile *file : {&entries_[block], &exits_[block]}) {
        if (const Register held = file->find(value); held != kNoRegister) {
          file->occupied &= ~only(held);
        }
      }
    }
    // Its evictions within the loop now store nothing of use.
    if (!function_.info(value).isConstant()) {
      state(value).evictionWeight = std::numeric_limits<Weight>::max();
    }
  }
  return entries_[loop.header].occupied != occupied;
}

void Scan::resolveEdge(uint32_t predecessor) {
  const RegisterFile &before = exits_[predecessor];
  const RegisterFile &after = entries_[block_];
  const auto parameters = function_.parameters(block_);
  const bool inPredecessor = !parameters.empty() || function_.predecessors(block_).size() > 1;
  const uint32_t position = inPredecessor ? function_.blocks[predecessor].last : position_ + 1;
  const Phase phase = inPredecessor ? Phase::LeavingBlock : Phase::EnteringBlock;
  const auto sourceOf = [&](VReg value) {
    const Register reg = before.find(value);
    return reg != kNoRegister ? Location::in(reg) : Location::homeOf(value);
  };

  for (const Register reg : RegistersIn{before.occupied}) {
    const VReg value = before.holder[reg];
    if (!after.holds(reg, value) && isLiveIn(value) && after.find(value) == kNoRegister) {
      const Weight weight = function_.blocks[inPredecessor ? predecessor : block_].weight;
      addEviction(position, phase, reg, value, weight);
    }
  }
  for (const Register reg : RegistersIn{after.occupied}) {
    const VReg value = after.holder[reg];
    if (!before.holds(reg, value) && liveness_.lifetime(value).definition != position_) {
      moves_.add(Location::in(reg), sourceOf(value));
    }
  }
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Operand &parameter = parameters[index];
    const Location source = sourceOf(function_.arguments(predecessor)[index].vreg());
    if (parameter.assigned != kNoRegister) {
      moves_.add(Location::in(parameter.assigned), source);
    } else if (liveness_.lifetime(parameter.vreg()).end > position_) {
      moves_.add(Location::homeOf(parameter.vreg()), source);
    }
  }
  for (const Move &move : moves_.resolve()) {
    addEdit(position, phase, move);
  }
}

} // namespace lockstep::codegen
