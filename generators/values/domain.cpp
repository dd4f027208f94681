#include "generators/values/domain.h"

#include "backend/ir/bits.h"
#include "generators/values/random.h"

#include <algorithm>
#include <bit>

namespace lockstep::generators {
namespace {

/// Unrolled and vectorised loops change their path at the multiples of a power of two.
Bits asCount(Bits bits, uint32_t bound) {
  if (bits < bound) {
    return bits;
  }
  Random random(static_cast<uint64_t>(bits >> 64U), static_cast<uint64_t>(bits));
  const uint32_t power = 1U << random.below(std::bit_width(bound));
  return random.oneIn(2) ? random.below(bound) : std::min(power + random.below(3), bound) - 1;
}

} // namespace

Bits Domain::fit(Type type, Bits bits) const {
  const Bits mask = ir::lowMask(lowBits != 0 ? lowBits : type.bits());
  const Bits low = bits & mask;
  switch (kind) {
  case Kind::Any:
    break;
  case Kind::Below:
    return (bits & ~mask) | ((((low + addend) & mask) % bound / step * step - addend) & mask);
  case Kind::Count:
    return (bits & ~mask) | ((asCount((low + addend) & mask, bound) - addend) & mask);
  case Kind::NonZero:
    return low == 0 ? bits | 1 : bits;
  }
  return bits;
}

} // namespace lockstep::generators
