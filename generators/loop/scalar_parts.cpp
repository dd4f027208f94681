#include "generators/loop/parts.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <array>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

namespace lockstep::generators::loop {
namespace {

/// Leaves behind what the last trip computed. A store keeps that from moving out of the loop.
Round keepLastValue(Nest &nest) {
  const Local last = nest.carry(nest.kernel.operands.any(nest.kernel.operands.anyType()));
  return [last](Nest &inner) {
    const Value value = inner.formula(last.type());
    last.set(value);
    inner.store(inner.kernel.random.oneIn(2) ? value : inner.formula(last.type()));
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
    Value current;
    if (kernel.random.oneIn(2)) {
      const Value seed = inner.input(type);
      inner.store(early);
      current = kernel.formula(std::array{seed}, type);
    } else {
      current = inner.formula(type);
      inner.store(kernel.formula(std::array{early, current}, type));
    }
    if (older) {
      older->set(previous);
    }
    last.set(current);
  };
}

/// A few variables, each of which is set from the last values of those after it. They are set in
/// any order, so a vectoriser has to move several computations past each other.
Round chainVariables(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  std::vector<Local> variables;
  for (uint32_t count = outer.random.between(2, 3); count > 0; --count) {
    const Value initial = outer.operands.any(type);
    variables.push_back(outer.random.oneIn(3) ? nest.carry(initial) : outer.declare(initial));
  }
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const auto olds = llvm::map_to_vector(variables, std::mem_fn(&Local::get));
    const Value seed = inner.input(type);
    // One turn more is that of the store.
    std::vector<size_t> turns(variables.size() + 1);
    std::iota(turns.begin(), turns.end(), 0);
    kernel.random.shuffle(turns);
    for (const size_t turn : turns) {
      if (turn == variables.size()) {
        inner.store(kernel.formula(olds, type));
        continue;
      }
      // With one that feeds itself, no vectoriser may take the loop.
      const auto later =
          std::span<const Value>(olds).subspan(kernel.random.oneIn(8) ? 0 : turn + 1);
      const bool isFresh = later.empty() || kernel.random.oneIn(3);
      variables[turn].set(kernel.formula(isFresh ? std::span(&seed, 1) : later, type));
    }
  };
}

/// Moves by a fixed amount in each trip, or by the counter. Its last value has a closed form.
Round induceVariable(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const Local variable = nest.carry(outer.operands.any(type));
  const uint32_t oddity = nest.isRegular ? 8 : 3;
  const Value stride = outer.random.oneIn(oddity) ? Value{} : outer.operands.any(type);
  Op op = outer.random.pick({Op::Add, Op::Add, Op::Add, Op::Sub});
  if (type.isFloat()) {
    op = outer.random.pick({Op::FAdd, Op::FSub});
  } else if (outer.random.oneIn(oddity)) {
    op = outer.random.pick({Op::Mul, Op::Xor});
  }
  nest.share(variable);
  const std::optional<Local> previous =
      outer.random.oneIn(3) ? std::optional(nest.carry(variable.get())) : std::nullopt;
  const auto narrow = drawNarrowing(outer, type, 3);
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    variable.set(narrow(variable.get()));
    if (previous) {
      previous->set(variable.get());
    }
    if (kernel.random.oneIn(2)) {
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
    {keepLastValue, 2},
    {delayElements, 5},
    {chainVariables, 4},
    {induceVariable, 6},
    {feedBack, 4, true},
    {shiftRegister, 2, true, true},
});

} // namespace

std::span<const Part> scalarParts() { return kScalarParts; }

} // namespace lockstep::generators::loop
