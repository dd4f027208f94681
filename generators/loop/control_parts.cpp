#include "generators/loop/parts.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators::loop {
namespace {

/// Whole vectors, and one element more.
constexpr std::array kTableLengths = {8U, 16U, 17U, 33U, 64U};
constexpr std::array kArmCounts = {2U, 2U, 3U, 3U, 4U, 6U};

Round runConditionally(Nest &nest) {
  const Round then = setUpArm(nest);
  const Round otherwise = nest.kernel.random.oneIn(3) ? setUpArm(nest) : Round();
  return [=](Nest &inner) {
    const auto writeThen = [&] { then(inner); };
    if (otherwise) {
      inner.kernel.branch(inner.condition(), writeThen, [&] { otherwise(inner); });
    } else {
      inner.kernel.branch(inner.condition(), writeThen);
    }
  };
}

/// Ends the current block with a `break` or a `continue`, of this loop or one around it.
void jumpAway(Nest &nest) {
  Nest &target = nest.anyEnclosing();
  if (nest.kernel.random.oneIn(3)) {
    target.writeContinue();
  } else {
    nest.kernel.builder.br(target.exit());
  }
}

/// Most conditions would end the loop in its first trips.
Value drawReasonToLeave(Nest &nest) {
  Kernel &kernel = nest.kernel;
  // A vectoriser can count the trips up to this one.
  if (nest.isRegular) {
    const Index position = kernel.indexes.resize(nest.position(), kernel.random.pick({kI32, kI64}));
    const Index limit = kernel.indexes.invariant(kernel.builder.typeOf(position.value),
                                                 position.low, position.high);
    return kernel.builder.icmp(kernel.random.pick({Predicate::Eq, Predicate::Sge, Predicate::Ugt}),
                               position.value, limit.value);
  }
  if (kernel.random.oneIn(2)) {
    return nest.condition();
  }
  const Type type = kernel.operands.integerType();
  const Value element = nest.element(type);
  return kernel.builder.icmp(Predicate::Eq, element, kernel.operands.any(type));
}

/// A search that has found something, or a check that has failed. It may say so.
Round leaveEarly(Nest &nest) {
  const Local sign = nest.carry(nest.kernel.builder.integer(kI32, -1));
  const Round rest = nest.isRegular || nest.kernel.random.oneIn(2) ? setUpPart(nest) : Round();
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Builder &builder = kernel.builder;
    const Value leaves = drawReasonToLeave(inner);
    const Block leaving = builder.createBlock();
    const Block staying = builder.createBlock();
    builder.condBr(leaves, leaving, staying);
    builder.setBlock(leaving);
    sign.set(kernel.random.oneIn(2) ? kernel.indexes.resize(inner.position(), kI32).value
                                    : builder.integer(kI32, 1));
    jumpAway(inner);
    builder.setBlock(staying);
    if (rest) {
      rest(inner);
    }
  };
}

/// Looks for an element in tables that may be read to their end, so that a compiler can look at
/// several at once. It may write another table on the way.
Round searchTable(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.integerType();
  const Value sought = outer.random.oneIn(3) ? Value{} : outer.operands.any(type);
  const Local found = nest.carry(outer.operands.any(outer.random.pick({kI64, kI32, type})));
  nest.wishForTrips(outer.random.pick(kTableLengths));
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Builder &builder = kernel.builder;
    const auto lookUp = [&] {
      return builder.load(type, kernel.arrays.placeInTable(type, inner.position()));
    };
    const Value element = lookUp();
    if (kernel.random.oneIn(4)) {
      const Value changed = kernel.formula(std::array{element}, type);
      builder.store(changed, kernel.arrays.placeInTable(type, inner.position()));
    }
    const Predicate any = kernel.random.pick(ir::integerPredicates());
    const Predicate predicate = kernel.random.oneIn(3) ? any : Predicate::Eq;
    const Value matches = builder.icmp(predicate, element, sought ? sought : lookUp());
    const Block leaving = builder.createBlock();
    const Block staying = builder.createBlock();
    builder.condBr(matches, leaving, staying);
    builder.setBlock(leaving);
    const Value mark = builder.integer(kI32, 1);
    const Value result = kernel.random.pick({element, mark, inner.position().value});
    found.set(kernel.operands.convert(result, found.type()));
    builder.br(inner.exit());
    builder.setBlock(staying);
  };
}

/// Both arms of a branch access the same places, which a compiler may then do once.
/// Other stores keep the earlier passes from doing so. Few machines can mask narrow accesses.
Round accessOnBothArms(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type =
      outer.random.oneIn(2) ? outer.random.pick({kI8, kI16}) : outer.operands.anyType();
  return [type](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const uint32_t count = kernel.random.pick({1U, 1U, 2U, 3U});
    const uint32_t gap = kernel.random.pick({1U, 2U, 4U, 17U});
    const Value from = kernel.arrays.place(type, inner.subscript(), Access::Read, count * gap);
    const Value to = kernel.arrays.place(type, inner.subscript(), Access::Write, count * gap);
    const auto perhapsStore = [&] {
      if (kernel.random.oneIn(3)) {
        const Value value = kernel.operands.any(type);
        kernel.builder.store(value, kernel.arrays.place(type, inner.position(), Access::Write));
      }
    };
    const auto writeArm = [&] {
      perhapsStore();
      for (uint32_t distance = 0; distance < count * gap; distance += gap) {
        const Value element = kernel.builder.load(type, kernel.arrays.step(from, type, distance));
        const Value value = kernel.formula(std::array{element}, type);
        kernel.builder.store(value, kernel.arrays.step(to, type, distance));
      }
      perhapsStore();
    };
    kernel.branch(inner.condition(), writeArm, writeArm);
  };
}

/// One for each arm, and then some more that lead to the same arms.
std::vector<SwitchCase> drawLabels(Kernel &kernel, Type type, std::span<const Block> arms,
                                   uint32_t count) {
  std::vector<SwitchCase> labels;
  labels.reserve(count);
  for (uint32_t label = 0; label < count; ++label) {
    const Block target = arms[label < arms.size() ? label : kernel.random.below(arms.size())];
    labels.push_back({kernel.builder.constant(type, label), target});
  }
  return labels;
}

/// A state stops a vectoriser, so few regular loops have one.
std::optional<Local> perhapsCarryState(Nest &nest, uint32_t most) {
  if (nest.isRegular && !nest.kernel.random.oneIn(4)) {
    return std::nullopt;
  }
  return nest.carry(nest.kernel.indexes.invariant(kI32, 0, most).value);
}

/// A switch on the data, or on a state that its own arms set.
Round dispatchCases(Nest &nest) {
  Random &random = nest.kernel.random;
  std::vector<Round> arms(random.pick(kArmCounts));
  for (Round &arm : arms) {
    arm = random.oneIn(nest.isRegular ? 4 : 2) ? Round() : setUpArm(nest);
  }
  const auto labels = static_cast<uint32_t>(arms.size()) + random.below(3);
  const std::optional<Local> state = perhapsCarryState(nest, labels);
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Builder &builder = kernel.builder;
    const Value selector = state && kernel.random.oneIn(2)
                               ? state->get()
                               : kernel.indexes.confine(inner.input(kI32), labels + 1).value;
    std::vector<Block> starts(arms.size());
    std::ranges::generate(starts, [&] { return builder.createBlock(); });
    const std::vector<SwitchCase> cases =
        drawLabels(kernel, builder.typeOf(selector), starts, labels);
    const Block join = builder.createBlock();
    builder.switchOn(selector, kernel.random.oneIn(4) ? starts.front() : join, cases);
    for (size_t arm = 0; arm < arms.size(); ++arm) {
      builder.setBlock(starts[arm]);
      if (arms[arm]) {
        kernel.writeScoped([&] { arms[arm](inner); });
      }
      if (state) {
        state->set(builder.integer(kI32, kernel.random.below(labels + 1)));
      }
      if (state && arm != 0 && kernel.random.oneIn(3)) {
        jumpAway(inner);
      } else {
        builder.br(join);
      }
    }
    builder.setBlock(join);
  };
}

/// A division that only its test keeps defined.
Round divideIfSafe(Nest &nest) {
  const Type type = nest.kernel.operands.integerType();
  const Value fixed = nest.kernel.random.oneIn(3) ? nest.kernel.operands.variable(type) : Value{};
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Builder &builder = kernel.builder;
    const Op op = kernel.random.pick({Op::UDiv, Op::URem, Op::SDiv, Op::SRem});
    const Value divisor = fixed ? fixed : inner.element(type);
    const Predicate predicate = op == Op::UDiv || op == Op::URem ? Predicate::Ne : Predicate::Sgt;
    kernel.branch(builder.icmp(predicate, divisor, builder.integer(type, 0)), [&] {
      const Value dividend =
          kernel.random.oneIn(4) ? kernel.operands.any(type) : inner.formula(type);
      inner.store(builder.emit(op, {dividend, divisor}));
    });
  };
}

/// A load that only its test keeps inside the array.
Round loadIfInside(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Builder &builder = kernel.builder;
    const Value index = kernel.random.oneIn(2)
                            ? inner.element(kI32)
                            : kernel.indexes.resize(inner.position(), kI64).value;
    const Index length = kernel.indexes.invariant(builder.typeOf(index), 2, 32);
    kernel.branch(builder.icmp(Predicate::Ult, index, length.value), [&] {
      const Value address = kernel.arrays.place(type, {index, 0, length.high - 1}, Access::Read);
      inner.store(kernel.formula(std::array{builder.load(type, address)}, type));
    });
  };
}

constexpr auto kControlParts = std::to_array<Part>({
    {runConditionally, 12},
    {leaveEarly, 6, true},
    // A regular loop leaves for a reason that can be counted.
    {leaveEarly, 3},
    {searchTable, 2, false, true},
    {accessOnBothArms, 6},
    {dispatchCases, 3},
    {divideIfSafe, 2},
    {loadIfInside, 1},
});

} // namespace

std::span<const Part> controlParts() { return kControlParts; }

} // namespace lockstep::generators::loop
