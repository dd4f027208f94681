#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"
#include "backend/ir/related_ops.h"

#include <array>

namespace lockstep::codegen::legalizer {
namespace {

struct Words {
  Value low;
  Value high;
};

Words split(Rewriter &out, Value x) { return {out.part(x, 0), out.part(x, 1)}; }

Value addOrSubtract(Rewriter &out, Op op, Words x, Words y) {
  if (out.isConstant(y.low, 0)) {
    return joinWords(out, x.low, out.apply(op, x.high, y.high));
  }
  const Value high = out.apply(op, x.high, y.high);
  const auto [low, carry] =
      out.overflow(op == Op::Add ? Op::UAddOverflow : Op::USubOverflow, x.low, y.low);
  return joinWords(out, low, out.apply(op, high, out.cast(Op::ZExt, carry, kI64)));
}

bool isSignExtended(Rewriter &out, Words x) {
  const ir::Body &body = out.body();
  if (body.isConstant(x.low) && body.isConstant(x.high)) {
    return ir::asSigned(body.bits(x.low), kWordBits) >> kWordBits ==
           ir::asSigned(body.bits(x.high), kWordBits);
  }
  return body.op(x.high) == Op::AShr && body.operand(x.high, 0) == x.low &&
         out.isConstant(body.operand(x.high, 1), kWordBits - 1);
}

Value multiply(Rewriter &out, Words x, Words y) {
  const Value low = out.apply(Op::Mul, x.low, y.low);
  if (isSignExtended(out, x) && isSignExtended(out, y)) {
    return joinWords(out, low, out.apply(Op::SMulHigh, x.low, y.low));
  }
  Value high = out.apply(Op::UMulHigh, x.low, y.low);
  high = out.apply(Op::Add, high, out.apply(Op::Mul, x.low, y.high));
  high = out.apply(Op::Add, high, out.apply(Op::Mul, x.high, y.low));
  return joinWords(out, low, high);
}

Results multiplyUnsignedChecked(Rewriter &out, Words x, Words y) {
  const Value xIsWide = out.compare(Predicate::Ne, x.high, 0);
  Value overflows = out.apply(Op::And, xIsWide, out.compare(Predicate::Ne, y.high, 0));
  // Unless both are wide, there is only one cross product.
  const Value wideHigh = out.select(xIsWide, x.high, y.high);
  const Value otherLow = out.select(xIsWide, y.low, x.low);
  const Results cross = out.overflow(Op::UMulOverflow, wideHigh, otherLow);
  overflows = out.apply(Op::Or, overflows, cross.second);

  // The cross product fits, so the sum carried exactly if it is the smaller.
  const Value product = multiply(out, x, y);
  const Value carried = out.compare(Predicate::Ult, out.part(product, 1), cross.first);
  return {product, out.apply(Op::Or, overflows, carried)};
}

Results multiplySignedChecked(Rewriter &out, Value x, Value y) {
  const Results magnitude =
      out.overflow(Op::UMulOverflow, out.apply(Op::Abs, x), out.apply(Op::Abs, y));
  const Value isNegative = out.compare(Predicate::Slt, out.apply(Op::Xor, x, y), 0);
  const Bits minimum = ir::signBit(kI128.bits());
  const Value limit =
      out.select(isNegative, out.constant(kI128, minimum), out.constant(kI128, minimum - 1));
  const Value tooLarge = out.compare(Predicate::Ugt, magnitude.first, limit);
  return {out.apply(Op::Mul, x, y), out.apply(Op::Or, magnitude.second, tooLarge)};
}

Value compare(Rewriter &out, Predicate predicate, Words x, Words y) {
  if (predicate == Predicate::Eq || predicate == Predicate::Ne) {
    const Value lowDifference = out.apply(Op::Xor, x.low, y.low);
    const Value difference = out.apply(Op::Or, lowDifference, out.apply(Op::Xor, x.high, y.high));
    return out.compare(predicate, difference, 0);
  }
  const Predicate lowPredicate = ir::withoutSign(predicate);
  const Value byHigh = out.compare(predicate, x.high, y.high);
  if (out.isConstant(y.low, 0) &&
      (lowPredicate == Predicate::Ult || lowPredicate == Predicate::Uge)) {
    return byHigh;
  }
  const Value byLow = out.compare(lowPredicate, x.low, y.low);
  return out.select(out.compare(Predicate::Eq, x.high, y.high), byLow, byHigh);
}

Value staysInWord(Rewriter &out, Value count) {
  return out.compare(Predicate::Eq, out.apply(Op::And, count, kWordBits), 0);
}

Value shift(Rewriter &out, Op op, Words x, Value count) {
  const bool isLeft = op == Op::Shl;
  const Value amount = out.apply(Op::And, count, kWordBits - 1);
  const Value near = staysInWord(out, count);
  // `outer` is the word that the bits move away from, and `inner` the one that they move into.
  const Value outer = out.apply(op, isLeft ? x.low : x.high, amount);
  const Value inner = out.isConstant(near, 0)
                          ? outer
                          : out.apply(isLeft ? Op::FShl : Op::FShr, x.high, x.low, amount);
  const bool fillsWithSign = op == Op::AShr && !out.isConstant(near, 1);
  const Value fill =
      fillsWithSign ? out.apply(Op::AShr, x.high, kWordBits - 1) : out.constant(kI64, 0);
  const Value first = out.select(near, outer, fill);
  const Value second = out.select(near, inner, outer);
  return isLeft ? joinWords(out, first, second) : joinWords(out, second, first);
}

/// The result comes from three adjacent words of the four.
Value funnelShift(Rewriter &out, Op op, Words high, Words low, Value count) {
  const std::array words{low.low, low.high, high.low, high.high};
  const Value near = staysInWord(out, count);
  std::array<Value, 3> window;
  for (size_t index = 0; index < window.size(); ++index) {
    window[index] = op == Op::FShl ? out.select(near, words[index + 1], words[index])
                                   : out.select(near, words[index], words[index + 1]);
  }
  const Value lowResult = out.apply(op, window[1], window[0], count);
  return joinWords(out, lowResult, out.apply(op, window[2], window[1], count));
}

/// Counts from the end where `first` is.
Value countZeros(Rewriter &out, Op op, Value first, Value second) {
  const Value beyond = out.apply(Op::Add, out.apply(op, second), kWordBits);
  const Value within = out.apply(op, first);
  const Value count = out.select(out.compare(Predicate::Eq, first, 0), beyond, within);
  return out.cast(Op::ZExt, count, kI128);
}

Value divide(Rewriter &out, Helper helper, const Instruction &instruction) {
  return callHelper(out, helper, {kI128}, {instruction.x(), instruction.y()}).first;
}

} // namespace

Value joinWords(Rewriter &out, Value low, Value high) {
  if (out.isConstant(low) && out.isConstant(high)) {
    return out.constant(kI128, out.body().bits(high) << kWordBits | out.body().bits(low));
  }
  return out.compose(kI128, std::array{low, high});
}

Results expandWide(Rewriter &out, const Instruction &instruction) {
  const Op op = instruction.op;
  const Words x = split(out, instruction.x());
  const Words y = instruction.y() ? split(out, instruction.y()) : Words{};
  switch (op) {
  case Op::Add:
  case Op::Sub:
    return addOrSubtract(out, op, x, y);
  case Op::Mul:
    return multiply(out, x, y);
  case Op::UMulOverflow:
    return multiplyUnsignedChecked(out, x, y);
  case Op::SMulOverflow:
    return multiplySignedChecked(out, instruction.x(), instruction.y());
  case Op::UDiv:
    return divide(out, Helper::UDiv128, instruction);
  case Op::SDiv:
    return divide(out, Helper::SDiv128, instruction);
  case Op::URem:
    return divide(out, Helper::URem128, instruction);
  case Op::SRem:
    return divide(out, Helper::SRem128, instruction);
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return joinWords(out, out.apply(op, x.low, y.low), out.apply(op, x.high, y.high));
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return shift(out, op, x, y.low);
  case Op::FShl:
  case Op::FShr:
    return funnelShift(out, op, x, y, out.part(instruction.z(), 0));
  case Op::BSwap:
  case Op::BitReverse:
    return joinWords(out, out.apply(op, x.high), out.apply(op, x.low));
  case Op::CtPop:
    return out.cast(Op::ZExt, out.apply(Op::Add, out.apply(op, x.low), out.apply(op, x.high)),
                    kI128);
  case Op::Ctlz:
    return countZeros(out, op, x.high, x.low);
  case Op::Cttz:
    return countZeros(out, op, x.low, x.high);
  case Op::ICmp:
    return compare(out, instruction.details.predicate, x, y);
  default:
    return expandInteger(out, instruction);
  }
}

} // namespace lockstep::codegen::legalizer
