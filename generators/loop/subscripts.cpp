#include "generators/loop/nest.h"

#include <vector>

// What the body of a loop reads, writes and tests.
namespace lockstep::generators::loop {
namespace {

/// An array is copied, reset and compared for each call, so none may be long.
constexpr int64_t kMaxScaledSpan = 300;
constexpr int64_t kMaxByte = 255;

/// Wraps in eight bits, though its loop does not.
Index wrapNarrowly(Kernel &kernel, const Index &index) {
  Builder &builder = kernel.builder;
  const Value narrow = builder.resize(index.value, kI8, Extension::Sign);
  const Value moved = builder.add(narrow, kernel.operands.any(kI8));
  if (kernel.random.oneIn(4)) {
    return {moved, -(kMaxByte + 1) / 2, kMaxByte / 2};
  }
  return {builder.zext(moved, kI64), 0, kMaxByte};
}

Index scale(Kernel &kernel, const Index &index) {
  if (index.span() > kMaxScaledSpan) {
    return index;
  }
  if (kernel.random.oneIn(4)) {
    const Index stride = kernel.indexes.argument(kernel.random.pick({kI32, kI64}), -1, 2);
    return kernel.indexes.compute(Op::Mul, index, stride);
  }
  return kernel.indexes.compute(Op::Mul, index, kernel.random.pick({2, 2, 3, 4, -1, -1, -2}));
}

Index divide(Kernel &kernel, const Index &index) {
  const int64_t divisor = kernel.random.between(2, 4);
  const Value operand = kernel.builder.integer(kernel.builder.typeOf(index.value), divisor);
  const Op op = index.low >= 0 && kernel.random.oneIn(2) ? Op::UDiv : Op::SDiv;
  return {kernel.builder.emit(op, {index.value, operand}), index.low / divisor,
          index.high / divisor};
}

} // namespace

/// As an element of a matrix is found, by rows or by columns.
Index Nest::rowMajor(const Index &index) {
  Indexes &indexes = kernel.indexes;
  const Index row = outer_->position();
  if (index.span() * row.span() > 2 * kMaxScaledSpan || random_.oneIn(4)) {
    return random_.oneIn(2) ? row : indexes.compute(Op::Add, row, index);
  }
  if (random_.oneIn(3)) {
    return indexes.compute(Op::Add, indexes.compute(Op::Mul, index, row.span()), row);
  }
  const Index length = counting_.count.value_or(indexes.constant(kI32, index.span()));
  return indexes.compute(Op::Add, indexes.compute(Op::Mul, row, length), index);
}

Index Nest::disturb(const Index &index) {
  enum Way : uint8_t { Scaled, Shifted, Confined, Gathered, Wrapped, Divided, Fixed };
  Indexes &indexes = kernel.indexes;
  const uint32_t bound = random_.oneIn(4) ? random_.between(3, 64) : 4U << random_.below(4 + 1);
  switch (random_.pick(
      {Scaled, Scaled, Scaled, Shifted, Confined, Confined, Gathered, Wrapped, Divided, Fixed})) {
  case Scaled:
    return scale(kernel, index);
  case Shifted:
    return indexes.compute(Op::Add, index, indexes.argument(kI32, -4, 4));
  case Confined:
    return indexes.confine(index.value, bound);
  case Gathered: {
    const Type type = random_.pick({kI8, kI32, kI64});
    return indexes.confine(builder_.load(type, kernel.arrays.place(type, index, Access::Read)),
                           bound);
  }
  case Wrapped:
    return wrapNarrowly(kernel, index);
  case Divided:
    return divide(kernel, index);
  case Fixed:
    break;
  }
  return indexes.invariant(kI64, 0, bound);
}

Index Nest::subscript() {
  Index index = position();
  if (outer_ != nullptr && !random_.oneIn(3)) {
    index = rowMajor(index);
  }
  for (uint32_t count = random_.percent(irregularity_) ? random_.pick({1U, 2U, 2U, 3U}) : 0;
       count > 0; --count) {
    index = disturb(index);
  }
  return index;
}

Value Nest::address(Type element, Access access) {
  if (counting_.pointee == element && random_.oneIn(2)) {
    return counter_->get();
  }
  return kernel.arrays.place(element, subscript(), access);
}

void Nest::store(Value value) {
  builder_.store(value, address(builder_.typeOf(value), Access::Write));
}

Value Nest::input(Type type) {
  if (!shared_.empty() && random_.oneIn(2)) {
    return random_.pick(shared_).get();
  }
  if (random_.oneIn(8)) {
    Nest &counted = anyEnclosing();
    return counted.counter_->type().isPointer() ? counted.position().value
                                                : counted.counter_->get();
  }
  return element(random_.oneIn(4) ? kernel.operands.anyType() : type);
}

Value Nest::formula(Type type) {
  std::vector<Value> inputs(random_.pick({1U, 1U, 1U, 2U, 2U, 3U}));
  for (Value &value : inputs) {
    value = input(type);
  }
  return inputs.size() == 1 && random_.oneIn(3) ? kernel.operands.convert(inputs.front(), type)
                                                : kernel.formula(inputs, type);
}

Value Nest::invariantCondition() {
  const Block current = builder_.currentBlock();
  if (kernel.form == Form::Canonical) {
    builder_.setBlock(anyEnclosing().before_);
  }
  const Value mode = kernel.indexes.argument(kI32, 0, 3).value;
  const Predicate predicate =
      random_.pick({Predicate::Eq, Predicate::Ne, Predicate::Sgt, Predicate::Ult});
  const Value flag = builder_.icmp(predicate, mode, builder_.integer(kI32, random_.between(1, 2)));
  builder_.setBlock(current);
  return flag;
}

/// What a range check looks like, or a test for the first trips or the last.
Value Nest::positionCondition() {
  const Index index = random_.oneIn(3) ? subscript() : position();
  const Type type = builder_.typeOf(index.value);
  Value bound = builder_.integer(type, random_.below(4));
  if (counting_.count && random_.oneIn(3)) {
    bound = builder_.resize(counting_.count->value, type, Extension::Sign);
  } else if (random_.oneIn(2) && type != kI8) {
    bound = kernel.indexes.invariant(type, index.low, index.high).value;
  }
  return builder_.icmp(random_.pick(ir::integerPredicates()), index.value, bound);
}

Value Nest::condition() {
  if (random_.oneIn(8)) {
    const Value first = condition();
    const Value second = condition();
    return kernel.connect(random_.pick({Op::And, Op::Or}), first, second);
  }
  if (random_.oneIn(2)) {
    return random_.oneIn(2) ? invariantCondition() : positionCondition();
  }
  const Value x = input(kernel.operands.anyType());
  const Type type = builder_.typeOf(x);
  if (random_.oneIn(2)) {
    return kernel.scribe.expressions.comparison(x);
  }
  const Value y = random_.oneIn(2) ? element(type) : builder_.constant(type, 0);
  return kernel.scribe.writer.compare(drawPredicate(random_, type), x, y);
}

} // namespace lockstep::generators::loop
