#include "generators/affine/lowering.h"

#include "backend/ir/packing.h"
#include "backend/ir/try.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::generators::affine {
namespace {

using Kind = Expression::Kind;

constexpr unsigned kLeastWidth = 64;

Type typeOfLiteral(ir::SignedBits literal) {
  const auto magnitude = static_cast<Bits>(literal < 0 ? ~literal : literal);
  return Type::integer(std::max<unsigned>(kLeastWidth, std::bit_width(magnitude) + 1));
}

Predicate predicateOf(Kind kind, bool isSigned) {
  switch (kind) {
  case Kind::Less:
    return isSigned ? Predicate::Slt : Predicate::Ult;
  case Kind::LessOrEqual:
    return isSigned ? Predicate::Sle : Predicate::Ule;
  case Kind::Greater:
    return isSigned ? Predicate::Sgt : Predicate::Ugt;
  case Kind::GreaterOrEqual:
    return isSigned ? Predicate::Sge : Predicate::Uge;
  default:
    return Predicate::Eq;
  }
}

Op checkedForm(Op op) {
  if (op == Op::Mul) {
    return Op::SMulOverflow;
  }
  return op == Op::Add ? Op::SAddOverflow : Op::SSubOverflow;
}

} // namespace

Result<Module> Lowering::lower() {
  for (const Array &array : kernel_.arrays) {
    addArray(array);
  }
  const Signature signature{.results = {kI128, kI1},
                            .params = {kernel_.parameters.begin(), kernel_.parameters.end()}};
  Builder &b = builder_.emplace(module_, module_.addFunction("kernel", signature),
                                BuilderOptions::verbatim());
  for (unsigned index = 0; index < kernel_.parameters.size(); ++index) {
    identifiers_.push_back(b.argument(index));
  }
  overflowed_ = b.createVariable(kI1);
  lower(kernel_.statements);
  requested_ = true;
  const Value result = resize(lower(kernel_.result), kI128);
  const Value flag = b.get(overflowed_);
  b.ret(b.select(flag, b.integer(kI128, 0), result), flag);
  LOCKSTEP_TRY(b.finish());
  return std::move(module_);
}

void Lowering::addArray(const Array &array) {
  const uint16_t stride = ir::naturalAlignment(array.element);
  Global global{.name = array.name,
                .bytes = std::vector<uint8_t>(array.initial.size() * stride),
                .alignment = stride,
                .element = array.element};
  for (size_t index = 0; index < array.initial.size(); ++index) {
    ir::packLanes(array.element, {&array.initial[index], 1},
                  std::span(global.bytes).subspan(index * stride));
  }
  module_.addGlobal(std::move(global));
}

void Lowering::lower(std::span<const Statement> statements) {
  for (const Statement &statement : statements) {
    if (statement.kind == Statement::Kind::If) {
      lowerIf(statement);
    } else if (statement.kind == Statement::Kind::For) {
      lowerFor(statement);
    } else {
      const Expression &access = statement.parts[0];
      const Value value = resize(lower(statement.parts[1]), kernel_.arrays[access.index].element);
      builder().store(value, lowerAddress(access, false));
    }
  }
}

void Lowering::lowerIf(const Statement &statement) {
  Builder &b = builder();
  const Value condition = lowerTruth(statement.parts[0]);
  const Block guarded = b.createBlock("then");
  const Block merge = b.createBlock("merge");
  b.condBr(condition, guarded, merge);
  b.setBlock(guarded);
  lower(statement.body);
  b.br(merge);
  b.setBlock(merge);
}

void Lowering::lowerFor(const Statement &loop) {
  Builder &b = builder();
  const Value first = resize(lower(loop.parts[0]), kI64);
  const Value last = resize(lower(loop.parts[1]), kI64);
  const Block before = b.currentBlock();
  const Block header = b.createBlock("loop");
  const Block after = b.createBlock("after");
  b.condBr(b.icmp(Predicate::Sle, first, last), header, after);
  b.setBlock(header);
  const Value counter = b.phi(kI64);
  identifiers_.push_back(counter);
  lower(loop.body);
  identifiers_.pop_back();
  const Value next = b.add(counter, b.integer(kI64, loop.step), kNsw);
  b.addIncoming(counter, first, before);
  b.addIncoming(counter, next, b.currentBlock());
  b.condBr(b.icmp(Predicate::Sle, next, last), header, after);
  b.setBlock(after);
}

Value Lowering::arithmetic(Op op, Value x, Value y) {
  Builder &b = builder();
  const bool always = kernel_.tracking == Tracking::Always;
  if (!always && (kernel_.tracking == Tracking::Never || !requested_)) {
    return b.emit(op, {x, y}, {.flags = kNsw});
  }
  const auto [result, overflow] = b.results(b.emit(checkedForm(op), {x, y}));
  b.set(overflowed_, always ? overflow : b.bitOr(b.get(overflowed_), overflow));
  return result;
}

Value Lowering::lower(const Expression &expression) {
  Builder &b = builder();
  const std::span<const Expression> parts = expression.parts;
  switch (expression.kind) {
  case Kind::Literal:
    return b.constant(typeOfLiteral(expression.literal), static_cast<Bits>(expression.literal));
  case Kind::Identifier: {
    const Value value = identifiers_[expression.index];
    return b.typeOf(value) == kPtr ? b.ptrToInt(value, kI64) : value;
  }
  case Kind::Add:
  case Kind::Subtract:
  case Kind::Multiply: {
    const std::vector<Value> operands = lowerAlike(parts, kLeastWidth);
    const Op additive = expression.kind == Kind::Add ? Op::Add : Op::Sub;
    return arithmetic(expression.kind == Kind::Multiply ? Op::Mul : additive, operands[0],
                      operands[1]);
  }
  case Kind::Negate: {
    const Value operand = lowerAlike(parts, kLeastWidth).front();
    return arithmetic(Op::Sub, b.integer(b.typeOf(operand), 0), operand);
  }
  case Kind::Min:
  case Kind::Max:
    return lowerExtreme(expression);
  case Kind::ExactQuotient:
  case Kind::PositiveQuotient:
  case Kind::PositiveRemainder:
  case Kind::FloorQuotient:
  case Kind::ZeroTestRemainder:
    return lowerDivision(expression);
  case Kind::Equal:
  case Kind::Less:
  case Kind::LessOrEqual:
  case Kind::Greater:
  case Kind::GreaterOrEqual:
    return lowerComparison(expression);
  case Kind::And:
  case Kind::Or: {
    const Value left = lowerTruth(parts[0]);
    return b.emit(expression.kind == Kind::And ? Op::And : Op::Or, {left, lowerTruth(parts[1])});
  }
  case Kind::Select: {
    const Value condition = lowerTruth(parts[0]);
    const std::vector<Value> choices = lowerAlike(parts.subspan(1), kLeastWidth);
    return b.select(condition, choices[0], choices[1]);
  }
  case Kind::AndThen:
  case Kind::OrElse:
    return lowerShortCircuit(expression);
  case Kind::Access:
    return b.load(kernel_.arrays[expression.index].element,
                  lowerAddress(expression, kernel_.tracesAccesses));
  case Kind::AddressOf:
    break;
  }
  return b.ptrToInt(lowerAddress(expression, false), kI64);
}

/// Sign-extended to the widest of them. Nothing narrows.
std::vector<Value> Lowering::lowerAlike(std::span<const Expression> parts, unsigned leastBits) {
  std::vector<Value> values;
  unsigned bits = leastBits;
  for (const Expression &part : parts) {
    values.push_back(lower(part));
    bits = std::max(bits, builder().typeOf(values.back()).bits());
  }
  for (Value &value : values) {
    value = resize(value, Type::integer(bits));
  }
  return values;
}

Value Lowering::lowerExtreme(const Expression &expression) {
  const std::vector<Value> operands = lowerAlike(expression.parts, 1);
  const Predicate keeps = expression.kind == Kind::Min ? Predicate::Slt : Predicate::Sgt;
  Value best = operands.front();
  for (const Value other : std::span(operands).subspan(1)) {
    best = builder().select(builder().icmp(keeps, best, other), best, other);
  }
  return best;
}

Value Lowering::lowerDivision(const Expression &expression) {
  Builder &b = builder();
  const std::vector<Value> operands = lowerAlike(expression.parts, 1);
  const Value dividend = operands[0];
  const Value divisor = operands[1];
  switch (expression.kind) {
  case Kind::ExactQuotient:
    return b.sdiv(dividend, divisor, kExact);
  case Kind::PositiveQuotient:
    return b.udiv(dividend, divisor);
  case Kind::PositiveRemainder:
    return b.urem(dividend, divisor);
  case Kind::ZeroTestRemainder:
    return b.srem(dividend, divisor);
  default:
    break;
  }
  const Expression &right = expression.parts[1];
  const auto constant = static_cast<Bits>(right.literal);
  if (right.kind == Kind::Literal && std::has_single_bit(constant)) {
    return b.ashr(dividend, b.integer(b.typeOf(dividend), std::countr_zero(constant)));
  }
  return floorQuotient(dividend, divisor);
}

// Dividing `dividend - divisor + 1` instead is shorter, but overflows near the most negative value.
Value Lowering::floorQuotient(Value dividend, Value divisor) {
  Builder &b = builder();
  const Type type = b.typeOf(dividend);
  const Value quotient = b.sdiv(dividend, divisor);
  const Value remainder = b.srem(dividend, divisor);
  const Value roundedUp = b.icmp(Predicate::Slt, remainder, b.integer(type, 0));
  return b.sub(quotient, b.resize(roundedUp, type, Extension::Zero), kNsw);
}

Value Lowering::lowerComparison(const Expression &expression) {
  const bool addresses =
      std::ranges::count(expression.parts, Kind::AddressOf, &Expression::kind) == 2;
  const std::vector<Value> operands = lowerAlike(expression.parts, 1);
  return builder().icmp(predicateOf(expression.kind, !addresses), operands[0], operands[1]);
}

Value Lowering::lowerShortCircuit(const Expression &expression) {
  Builder &b = builder();
  const bool isOr = expression.kind == Kind::OrElse;
  const Value left = lowerTruth(expression.parts[0]);
  const Block settledIn = b.currentBlock();
  const Block rest = b.createBlock("right");
  const Block merge = b.createBlock("merge");
  b.condBr(isOr ? left : settlesAndThen(left), merge, rest);
  b.setBlock(rest);
  const Value right = lowerTruth(expression.parts[1]);
  const Block restEnd = b.currentBlock();
  b.br(merge);
  b.setBlock(merge);
  const Value result = b.phi(kI1);
  b.addIncoming(result, b.boolean(isOr), settledIn);
  b.addIncoming(result, right, restEnd);
  return result;
}

Value Lowering::lowerTruth(const Expression &expression) {
  const Value value = lower(expression);
  const Type type = builder().typeOf(value);
  return type == kI1 ? value : builder().icmp(Predicate::Ne, value, builder().integer(type, 0));
}

Value Lowering::lowerAddress(const Expression &access, bool traced) {
  Builder &b = builder();
  const Array &array = kernel_.arrays[access.index];
  const Value base = b.address(GlobalId{access.index});
  const std::vector<Value> subscripts = lowerAlike(access.parts, kLeastWidth);
  if (traced) {
    trace(array, subscripts);
  }
  if (subscripts.empty()) {
    return base;
  }
  Value element = subscripts.front();
  for (size_t index = 1; index < subscripts.size(); ++index) {
    const Value row =
        arithmetic(Op::Mul, element, b.integer(b.typeOf(element), array.dimensions[index]));
    element = arithmetic(Op::Add, row, subscripts[index]);
  }
  return b.ptrAdd(base, resize(element, kI64), ir::naturalAlignment(array.element));
}

void Lowering::trace(const Array &array, std::span<const Value> subscripts) {
  std::string format = array.name;
  std::vector<Value> arguments(1);
  for (const Value subscript : subscripts) {
    format += "[%ld]";
    arguments.push_back(resize(subscript, kI64));
  }
  format += '\n';
  const GlobalId text =
      module_.addGlobal({.name = fmt::format("trace.{}", module_.globalCount()),
                         .bytes = {format.data(), format.data() + format.size() + 1},
                         .constant = true,
                         .linkage = Linkage::Private});
  arguments.front() = builder().address(text);
  builder().call(oracle::declareHostFunction(module_, "printf"), arguments);
}

} // namespace lockstep::generators::affine
