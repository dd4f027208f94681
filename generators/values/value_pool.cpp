#include "generators/values/value_pool.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "generators/values/patterns.h"

namespace lockstep::generators {

void ValuePool::remember(Type type, std::span<const Bits> lanes) {
  for (const Bits bits : lanes) {
    if (entries_.empty() || entries_.back().bits != bits) {
      entries_.push_back({type.element(), bits});
    }
  }
}

std::optional<Bits> ValuePool::recall(Random &random, Type type) const {
  if (entries_.empty()) {
    return std::nullopt;
  }
  const Entry entry = random.pick(entries_);
  if (entry.type.kind() != type.kind()) {
    return std::nullopt;
  }
  if (entry.type.bits() == type.bits()) {
    return entry.bits;
  }
  if (type.isFloat()) {
    return ir::isNanBits(entry.type, entry.bits)
               ? ir::quietNanBits(type)
               : ir::fromDouble(type.element(), ir::toDouble(entry.type, entry.bits));
  }
  const auto extended = static_cast<Bits>(ir::asSigned(entry.bits, entry.type.bits()));
  return random.pick({entry.bits, extended}) & ir::lowMask(type.bits());
}

Bits ValuePool::draw(Random &random, Type type) const {
  const std::optional<Bits> earlier = random.oneIn(2) ? recall(random, type) : std::nullopt;
  if (!earlier) {
    return specialPattern(random, type);
  }
  return random.oneIn(3) ? *earlier : relatedPattern(random, type, *earlier);
}

std::vector<Bits> drawLanes(Random &random, Type type, llvm::function_ref<Bits()> drawLane) {
  if (!type.isVector()) {
    return {drawLane()};
  }
  const unsigned period = random.pick({1U, 1U, 2U, type.lanes(), type.lanes()});
  std::vector<Bits> lanes(type.lanes());
  for (unsigned lane = 0; lane < lanes.size(); ++lane) {
    lanes[lane] = lane < period ? drawLane() : lanes[lane - period];
  }
  if (random.oneIn(4)) {
    const uint32_t odd = random.below(lanes.size());
    lanes[odd] = drawLane();
  }
  return lanes;
}

} // namespace lockstep::generators
