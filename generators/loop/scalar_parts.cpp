#include "generators/loop/parts.h"

#include <array>
#include <optional>
#include <utility>

namespace lockstep::generators::loop {
namespace {

/// A sum, a product, a minimum or the like. It may skip elements, take two in a trip, or be stored
/// as it grows, in a row or at one place.
Round reduceElements(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const Op op = outer.drawAccumulation(type);
  const Local total = nest.carry(outer.operands.any(type));
  if (outer.random.oneIn(16)) {
    nest.share(total);
  }
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    for (uint32_t links = kernel.random.oneIn(8) ? 2 : 1; links > 0; --links) {
      const Value term = inner.formula(type);
      const Value old = total.get();
      const Value next = kernel.accumulate(op, old, term);
      total.set(kernel.random.oneIn(8) ? kernel.builder.select(inner.condition(), next, old)
                                       : next);
    }
    if (kernel.random.oneIn(16)) {
      inner.store(total.get());
    } else if (kernel.random.oneIn(8)) {
      const Index fixed = kernel.indexes.constant(kI64, 0);
      const Value sum = total.get();
      kernel.builder.store(sum, kernel.arrays.place(type, fixed, Access::Write));
    } else if (kernel.random.oneIn(16)) {
      kernel.scribe.observe(total.get());
    }
  };
}

/// Remembers whether a test ever held, or where it last did, or what was there.
Round rememberMatch(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type =
      outer.random.oneIn(2) ? outer.random.pick({kI32, kI64}) : outer.operands.anyType();
  const Local found = nest.carry(outer.operands.any(type));
  const Value mark = outer.random.oneIn(3) ? outer.operands.any(type) : Value{};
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

/// Uses what the last trip computed, or the one before.
Round delayElements(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const Value initial = outer.operands.any(type);
  const Local last = outer.random.oneIn(2) ? nest.carry(initial) : outer.declare(initial);
  const std::optional<Local> older =
      outer.random.oneIn(4) ? std::optional(nest.carry(outer.operands.any(type))) : std::nullopt;
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const Value previous = last.get();
    const Value oldest = older ? older->get() : previous;
    // What uses the old value before the new one is there has to be moved down by a vectoriser.
    const Value early = kernel.random.oneIn(3) ? kernel.formula(std::array{oldest}, type) : oldest;
    // A store cannot be, and then the new value has to be moved up.
    const bool storesFirst = kernel.random.oneIn(4);
    if (storesFirst) {
      inner.store(early);
    }
    const Value current = storesFirst && kernel.random.oneIn(2)
                              ? kernel.formula(std::array{inner.position().value}, type)
                              : inner.formula(type);
    if (!storesFirst) {
      inner.store(kernel.formula(std::array{early, current}, type));
    }
    if (older) {
      older->set(previous);
    }
    last.set(current);
  };
}

/// Moves by a fixed amount in each trip, or by the counter. Its last value has a closed form.
Round induceVariable(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const Local variable = nest.carry(outer.operands.any(type));
  const Value stride = outer.random.oneIn(4) ? Value{} : outer.operands.any(type);
  const Op op = type.isFloat()
                    ? outer.random.pick({Op::FAdd, Op::FSub})
                    : outer.random.pick({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Mul, Op::Xor});
  nest.share(variable);
  const std::optional<Local> previous =
      outer.random.oneIn(3) ? std::optional(nest.carry(variable.get())) : std::nullopt;
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    if (previous) {
      previous->set(variable.get());
    }
    if (kernel.random.oneIn(3)) {
      inner.store(kernel.formula(std::array{variable.get()}, type));
    }
    const Value amount = stride ? stride : kernel.formula(std::array{inner.position().value}, type);
    variable.set(kernel.accumulate(op, variable.get(), amount));
  };
}

/// Any formula of its own last value, as a hash is.
Round feedBack(Nest &nest) {
  const Local state = nest.carry(nest.kernel.operands.any(nest.kernel.operands.anyType()));
  nest.share(state);
  return [state](Nest &inner) {
    const Value old = state.get();
    const Value other = inner.kernel.random.oneIn(2) ? inner.input(state.type()) : Value{};
    state.set(other ? inner.kernel.formula(std::array{old, other}, state.type())
                    : inner.kernel.formula(std::array{old}, state.type()));
  };
}

/// Whether the bit is set that a shift in that direction drops.
Value testLeavingBit(Kernel &kernel, Value bits, Op shift) {
  Builder &builder = kernel.builder;
  const Type type = builder.typeOf(bits);
  const Value zero = builder.integer(type, 0);
  if (shift == Op::Shl) {
    return builder.icmp(Predicate::Slt, bits, zero);
  }
  return kernel.random.oneIn(2)
             ? builder.trunc(bits, kI1)
             : builder.icmp(Predicate::Ne, builder.bitAnd(bits, builder.integer(type, 1)), zero);
}

/// Takes one bit in each trip, as a CRC or a multiplication without carries does.
Round shiftRegister(Nest &nest) {
  Kernel &outer = nest.kernel;
  Random &random = outer.random;
  const Type type = random.pick({kI8, kI16, kI32, kI32, kI64});
  const Type dataType = random.oneIn(2) ? kI8 : type;
  const Op shift = random.pick({Op::Shl, Op::LShr});
  const Local state = nest.carry(outer.operands.variable(type));
  const std::optional<Local> data =
      random.oneIn(4) ? std::nullopt
                      : std::optional(outer.declare(outer.operands.variable(dataType)));
  const Value taps =
      random.oneIn(8) ? outer.operands.variable(type) : outer.operands.constant(type);
  nest.wishForTrips(dataType.bits());
  return [=](Nest &inner) {
    Builder &builder = inner.kernel.builder;
    const Value old = state.get();
    Value probed = old;
    if (data) {
      const Value bits = data->get();
      const Type common = inner.kernel.random.oneIn(2) ? type : dataType;
      const Value own = builder.resize(old, common, Extension::Zero);
      probed = builder.bitXor(own, builder.resize(bits, common, Extension::Zero));
      data->set(builder.emit(shift, {bits, builder.integer(dataType, 1)}));
    }
    const Value isSet = testLeavingBit(inner.kernel, probed, shift);
    const Value moved = builder.emit(shift, {old, builder.integer(type, 1)});
    state.set(inner.kernel.random.oneIn(4)
                  ? builder.bitXor(moved, builder.select(isSet, taps, builder.integer(type, 0)))
                  : builder.select(isSet, builder.bitXor(moved, taps), moved));
  };
}

constexpr auto kScalarParts = std::to_array<Part>({
    {reduceElements, 12},
    {rememberMatch, 4},
    {findExtreme, 4},
    {delayElements, 4},
    {induceVariable, 6},
    {feedBack, 4, true},
    {shiftRegister, 2, true, true},
});

} // namespace

std::span<const Part> scalarParts() { return kScalarParts; }

} // namespace lockstep::generators::loop
