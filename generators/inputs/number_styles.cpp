#include "generators/inputs/number_styles.h"

#include "backend/ir/float_bits.h"
#include "generators/values/patterns.h"

namespace lockstep::generators {
namespace {

/// Large enough for a loop that was vectorised and unrolled to run, and then its remainder.
Bits countPattern(Random &random, Type type) {
  const uint32_t count = random.below(random.pick({2U, 4U, 4U, 16U, 16U, 128U}));
  return type.isFloat() ? ir::fromDouble(type, count) : count;
}

Bits boundaryPattern(Random &random, Type type) {
  const std::vector<Bits> values = boundaryValues(type);
  // The chief ones come first.
  return values[random.below(random.oneIn(3) ? values.size() : std::min<size_t>(values.size(), 8))];
}

} // namespace

Style drawStyle(Random &random) {
  using enum Style;
  return random.pick({Counts, Small, Boundaries, Boundaries, Related, Related, Mixed, Mixed});
}

llvm::APInt drawNumber(Random &random, const NumberPool &pool, Style style,
                       const llvm::Type *type) {
  const Type pattern = patternTypeOf(type);
  switch (style) {
  case Style::Counts:
    return pattern.isFloat()
               ? widenPattern(random, type, countPattern(random, pattern))
               : numberFrom(countPattern(random, pattern), type->getScalarSizeInBits());
  case Style::Small:
    return widenPattern(random, type, smallPattern(random, pattern));
  case Style::Boundaries:
    return widenPattern(random, type, boundaryPattern(random, pattern));
  case Style::Related:
    return pool.draw(random, type);
  case Style::Mixed:
    return random.oneIn(3) ? widenPattern(random, type, uniformPattern(random, pattern))
                           : drawNumber(random, pool, drawStyle(random), type);
  }
  std::unreachable();
}

llvm::APInt fitRange(const llvm::APInt &number, const llvm::ConstantRange &range) {
  if (range.contains(number) || range.isEmptySet()) {
    return number;
  }
  // Modulo the size, so that the neighbours of a range become its two ends.
  const llvm::APInt size = range.getUpper() - range.getLower();
  const llvm::APInt distance = number - range.getLower();
  return distance.isNegative() ? range.getUpper() - 1 - (~distance).urem(size)
                               : range.getLower() + distance.urem(size);
}

} // namespace lockstep::generators
