#include "generators/loop/parts.h"

#include <array>
#include <utility>

namespace lockstep::generators::loop {
namespace {

/// Remembers whether a test ever held, or where it last did, or what was there.
Round rememberMatch(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type =
      outer.random.oneIn(2) ? outer.random.pick({kI32, kI64}) : outer.operands.anyType();
  const Local found = nest.carry(outer.operands.any(type));
  const Value mark =
      outer.random.oneIn(nest.isRegular ? 2 : 3) ? outer.operands.any(type) : Value{};
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const Value holds = inner.condition();
    Value taken = mark;
    if (!taken) {
      taken = kernel.random.oneIn(3) ? inner.formula(type)
                                     : kernel.operands.convert(inner.position().value, type);
    }
    Value kept = found.get();
    if (kernel.random.oneIn(2)) {
      std::swap(taken, kept);
    }
    found.set(kernel.builder.select(holds, taken, kept));
  };
}

/// The minimum or maximum that takes the first of two values for which the predicate holds.
Op extremeFor(Predicate predicate) {
  using enum Predicate;
  switch (predicate) {
  case Slt:
  case Sle:
    return Op::SMin;
  case Ult:
  case Ule:
    return Op::UMin;
  case Ugt:
  case Uge:
    return Op::UMax;
  default:
    return Op::SMax;
  }
}

/// The position of the least or greatest element, and perhaps that element too.
Round findExtreme(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const Value initial = outer.operands.any(type);
  const Local best = outer.random.oneIn(3) ? nest.carry(initial) : outer.declare(initial);
  const Local where = nest.carry(outer.operands.any(outer.random.pick({kI32, kI64})));
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const Value candidate = inner.element(type);
    const Value old = best.get();
    const Predicate predicate = drawPredicate(kernel.random, type);
    const Value wins = kernel.scribe.writer.compare(predicate, candidate, old);
    if (type.isFloat() || kernel.random.oneIn(2)) {
      best.set(kernel.builder.select(wins, candidate, old));
    } else {
      const Predicate kept =
          kernel.random.oneIn(4) ? drawPredicate(kernel.random, type) : predicate;
      best.set(kernel.builder.emit(extremeFor(kept), {old, candidate}));
    }
    const Value position = kernel.indexes.resize(inner.position(), where.type()).value;
    where.set(kernel.builder.select(wins, position, where.get()));
  };
}

constexpr auto kReductionParts = std::to_array<Part>({
    {reduceElements, 12},
    {rememberMatch, 4},
    {findExtreme, 4},
});

} // namespace

/// A sum, a product, a minimum or the like. It may skip elements, take two in a trip, be narrowed,
/// or be stored as it grows, in a row or at one place.
Round reduceElements(Nest &nest) {
  Kernel &outer = nest.kernel;
  Random &random = outer.random;
  const Type type = outer.operands.anyType();
  const Op op = outer.drawAccumulation(type);
  const Local total = nest.carry(outer.operands.any(type));
  if (random.oneIn(16)) {
    nest.share(total);
  }
  const Value cell = random.oneIn(4) ? outer.arrays.placeBehindArgument(type) : Value{};
  const auto narrow = drawNarrowing(outer, type, 8);
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    for (uint32_t links = kernel.random.oneIn(cell ? 2 : 8) ? 2 : 1; links > 0; --links) {
      const Value term = inner.formula(type);
      const Value old = narrow(total.get());
      const Value next = kernel.accumulate(op, old, term);
      total.set(kernel.random.oneIn(8) ? kernel.builder.select(inner.condition(), next, old)
                                       : next);
      if (cell && !kernel.random.oneIn(8)) {
        kernel.builder.store(total.get(), cell);
      }
    }
    if (kernel.random.oneIn(16)) {
      inner.store(total.get());
    } else if (kernel.random.oneIn(16)) {
      const Index fixed = kernel.indexes.constant(kI64, 0);
      const Value sum = total.get();
      kernel.builder.store(sum, kernel.arrays.place(type, fixed, Access::Write));
    } else if (kernel.random.oneIn(16)) {
      kernel.scribe.observe(total.get());
    }
  };
}

std::span<const Part> reductionParts() { return kReductionParts; }

} // namespace lockstep::generators::loop
