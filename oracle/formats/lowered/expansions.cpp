#include "oracle/formats/lowered/expansions.h"

#include "backend/ir/bits.h"

#include <lockstep/builder.h>

#include <initializer_list>
#include <vector>

namespace lockstep::oracle {
namespace {

/// Writes its code before the instruction.
class Expansion {
public:
  Expansion(ir::Body &body, Value instruction)
      : body_(body), instruction_(instruction), type_(body.type(instruction)),
        operands_(body.operands(instruction).begin(), body.operands(instruction).end()) {}

  /// No value for an op that is not expanded here.
  ValuePair results() {
    using enum Op;
    switch (const Op op = body_.op(instruction_)) {
    case FShl:
    case FShr:
      return {funnelShift(op == FShl)};
    case UMulHigh:
    case SMulHigh:
      return {highProduct(op == SMulHigh)};
    case SMin:
      return {pick(Predicate::Slt)};
    case SMax:
      return {pick(Predicate::Sgt)};
    case UMin:
      return {pick(Predicate::Ult)};
    case UMax:
      return {pick(Predicate::Ugt)};
    case Abs:
      return {select(isNegative(x()), apply(Sub, constant(0), x()), x())};
    case BSwap:
      return {swapBytes()};
    case CopySign:
      return {copySign()};
    case Ctlz:
    case Cttz:
      return {select(compare(Predicate::Eq, x(), constant(0)), constant(type_.bits()),
                     emit(op, type_, {x()}, {.flags = kNonZero}))};
    default:
      return checked(op);
    }
  }

private:
  Value x() const { return operands_[0]; }
  Value y() const { return operands_[1]; }
  Value constant(Bits bits) { return body_.constant(type_, bits); }

  Value emit(Op op, Type type, std::initializer_list<Value> operands, const Details &details = {}) {
    const Value value = body_.create(op, {type}, operands, details);
    body_.insertBefore(instruction_, value);
    return value;
  }
  Value apply(Op op, Value left, Value right) { return emit(op, body_.type(left), {left, right}); }
  Value apply(Op op, Value left, Bits right) {
    return apply(op, left, body_.constant(body_.type(left), right));
  }
  Value compare(Predicate predicate, Value left, Value right) {
    return emit(Op::ICmp, kI1, {left, right}, {.predicate = predicate});
  }
  Value isNegative(Value value) { return compare(Predicate::Slt, value, constant(0)); }
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return emit(Op::Select, type_, {condition, ifTrue, ifFalse});
  }
  Value pick(Predicate better) { return select(compare(better, x(), y()), x(), y()); }

  /// The other operand is shifted in two steps, so that no count reaches the width.
  Value funnelShift(bool isLeft) {
    const unsigned highest = type_.bits() - 1;
    const Value count = apply(Op::And, operands_[2], highest);
    const Value rest = apply(Op::Xor, count, highest);
    const Op away = isLeft ? Op::LShr : Op::Shl;
    const Value kept = apply(isLeft ? Op::Shl : Op::LShr, isLeft ? x() : y(), count);
    return apply(Op::Or, kept, apply(away, apply(away, isLeft ? y() : x(), 1), rest));
  }

  Value highProduct(bool isSigned) {
    if (type_ != kI64) {
      const Op widen = isSigned ? Op::SExt : Op::ZExt;
      const Value left = emit(widen, kI64, {x()});
      const Value product = apply(Op::Mul, left, emit(widen, kI64, {y()}));
      return emit(Op::Trunc, type_, {apply(Op::LShr, product, type_.bits())});
    }
    Value high = unsignedHighWord();
    if (isSigned) {
      const unsigned highest = type_.bits() - 1;
      high = apply(Op::Sub, high, apply(Op::And, apply(Op::AShr, x(), highest), y()));
      high = apply(Op::Sub, high, apply(Op::And, apply(Op::AShr, y(), highest), x()));
    }
    return high;
  }

  Value unsignedHighWord() {
    const auto low = [&](Value word) { return apply(Op::And, word, ir::lowMask(kI32.bits())); };
    const auto high = [&](Value word) { return apply(Op::LShr, word, kI32.bits()); };
    const Value xLow = low(x());
    const Value xHigh = high(x());
    const Value yLow = low(y());
    const Value yHigh = high(y());
    const Value carry = high(apply(Op::Mul, xLow, yLow));
    const Value first = apply(Op::Add, apply(Op::Mul, xHigh, yLow), carry);
    const Value second = apply(Op::Add, apply(Op::Mul, xLow, yHigh), low(first));
    const Value top = apply(Op::Add, apply(Op::Mul, xHigh, yHigh), high(first));
    return apply(Op::Add, top, high(second));
  }

  Value swapBytes() {
    Value swapped;
    for (unsigned from = 0; from < type_.bits(); from += kBitsPerByte) {
      const Value byte = apply(Op::And, apply(Op::LShr, x(), from), ir::lowMask(kBitsPerByte));
      const Value moved = apply(Op::Shl, byte, type_.bits() - kBitsPerByte - from);
      swapped = swapped ? apply(Op::Or, swapped, moved) : moved;
    }
    return swapped;
  }

  Value copySign() {
    const Type bits = Type::integer(type_.bits());
    const Bits sign = ir::signBit(type_.bits());
    const Value magnitude = apply(Op::And, emit(Op::Bitcast, bits, {x()}), sign - 1);
    const Value itsSign = apply(Op::And, emit(Op::Bitcast, bits, {y()}), sign);
    return emit(Op::Bitcast, type_, {apply(Op::Or, magnitude, itsSign)});
  }

  /// Whether `value` has another sign than both `one` and `other`.
  Value differsInSign(Value value, Value one, Value other) {
    const Value fromOne = apply(Op::Xor, value, one);
    return isNegative(apply(Op::And, fromOne, apply(Op::Xor, value, other)));
  }

  ValuePair checked(Op op) {
    using enum Op;
    switch (op) {
    case UAddOverflow:
    case SAddOverflow: {
      const Value sum = apply(Add, x(), y());
      return {sum, op == UAddOverflow ? compare(Predicate::Ult, sum, x())
                                      : differsInSign(sum, x(), y())};
    }
    case USubOverflow:
    case SSubOverflow: {
      const Value difference = apply(Sub, x(), y());
      return {difference, op == USubOverflow ? compare(Predicate::Ult, x(), y())
                                             : differsInSign(x(), y(), difference)};
    }
    case UMulOverflow:
    case SMulOverflow: {
      const Value product = apply(Mul, x(), y());
      const Value fitting =
          op == UMulOverflow ? constant(0) : apply(AShr, product, type_.bits() - 1);
      return {product, compare(Predicate::Ne, highProduct(op == SMulOverflow), fitting)};
    }
    default:
      return {};
    }
  }

  ir::Body &body_;
  Value instruction_;
  Type type_;
  std::vector<Value> operands_;
};

} // namespace

void expandOps(ir::Body &body, const InstructionTest &lacks) {
  std::vector<Value> replacements(body.valueCount());
  for (const Block block : body.layout()) {
    for (const Value instruction : body.instructions(block)) {
      if (!body.type(instruction).isScalar() || !lacks(body, instruction)) {
        continue;
      }
      const auto [first, second] = Expansion(body, instruction).results();
      if (!first) {
        continue;
      }
      replacements[instruction.index] = first;
      if (second) {
        replacements[body.second(instruction).index] = second;
      }
      body.remove(instruction);
    }
  }
  body.replaceUses(replacements);
}

} // namespace lockstep::oracle
