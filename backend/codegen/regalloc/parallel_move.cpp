#include "backend/codegen/regalloc/parallel_move.h"

#include <utility>

namespace lockstep::codegen {

std::span<const Move> ParallelMove::resolve() {
  ordered_.clear();
  if (pending_.size() == 1) {
    emit(pending_.front());
  } else if (!pending_.empty()) {
    traffic_.resize(kRegisterCount + function_.vregs.size());
    for (uint32_t index = 0; index < pending_.size(); ++index) {
      traffic_[pending_[index].to.id].writer = index;
      ++traffic_[pending_[index].from.id].readers;
    }
    for (const Move &move : pending_) {
      emitChain(move.to);
    }
    for (const Move &move : pending_) {
      if (traffic_[move.to.id].writer != kNoMove) {
        emitCycle(move.to);
      }
    }
  }
  pending_.clear();
  return ordered_;
}

size_t ParallelMove::classOf(Location location) const {
  if (!location.isRegister()) {
    return std::to_underlying(function_.info(location.value()).registerClass);
  }
  const size_t vector = std::to_underlying(RegisterClass::Vector);
  return contains(function_.target.allocatable[vector], location.reg())
             ? vector
             : std::to_underlying(RegisterClass::General);
}

void ParallelMove::emit(Move move) {
  if (!move.to.isRegister() && !move.from.isRegister()) {
    const Location scratch = Location::in(function_.target.scratch[classOf(move.to)]);
    ordered_.push_back({scratch, move.from});
    move.from = scratch;
  }
  ordered_.push_back(move);
}

/// Writes a destination that nothing waits to read, which may free the source to be written.
void ParallelMove::emitChain(Location destination) {
  while (traffic_[destination.id].readers == 0 && traffic_[destination.id].writer != kNoMove) {
    const Move move = pending_[std::exchange(traffic_[destination.id].writer, kNoMove)];
    emit(move);
    --traffic_[move.from.id].readers;
    destination = move.from;
  }
}

void ParallelMove::emitCycle(Location start) {
  const auto sourceOf = [&](Location to) { return pending_[traffic_[to.id].writer].from; };
  bool needsScratch = false;
  Location last = start;
  for (; sourceOf(last) != start; last = sourceOf(last)) {
    needsScratch |= !last.isRegister() && !sourceOf(last).isRegister();
  }

  const size_t registerClass = classOf(start);
  const Location aside = needsScratch ? Location::homeOf(parking_[registerClass])
                                      : Location::in(function_.target.scratch[registerClass]);
  emit({aside, start});
  traffic_[last.id].writer = kNoMove;
  --traffic_[start.id].readers;
  emitChain(start);
  emit({last, aside});
}

} // namespace lockstep::codegen
