#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

#include <cmath>

namespace lockstep::codegen::legalizer {
namespace {

/// From this magnitude on, every float is whole. Adding it to a smaller one rounds off the
/// fraction.
Value firstWithoutFraction(Rewriter &out, Type type) {
  return out.floating(type, std::ldexp(1.0, static_cast<int>(ir::mantissaBits(type))));
}

Value roundToEven(Rewriter &out, Value x) {
  const Value limit = firstWithoutFraction(out, out.type(x));
  const Value magnitude = out.apply(Op::FAbs, x);
  const Value rounded = out.apply(Op::FSub, out.apply(Op::FAdd, magnitude, limit), limit);
  const Value withSign = out.apply(Op::CopySign, rounded, x);
  return out.select(out.compare(Predicate::FOlt, magnitude, limit), withSign, x);
}

Value roundDown(Rewriter &out, Value x) {
  const Value nearest = out.apply(Op::RoundEven, x);
  const Value below = out.apply(Op::FSub, nearest, out.floating(out.type(x), 1.0));
  return out.select(out.compare(Predicate::FOgt, nearest, x), below, nearest);
}

/// Adding one half itself would round up the float just below it.
Value roundAwayFromZero(Rewriter &out, Value x) {
  const Type type = out.type(x);
  const Value almostHalf = out.constant(type, ir::fromDouble(type.element(), 0.5) - 1);
  const Value nudged = out.apply(Op::FAdd, x, out.apply(Op::CopySign, almostHalf, x));
  return out.apply(Op::RoundToZero, nudged);
}

/// minnum and maxnum: a NaN loses.
Value pickNumber(Rewriter &out, Predicate better, Value x, Value y) {
  const Value best = out.select(out.compare(better, y, x), y, x);
  return out.select(out.compare(Predicate::FUno, x, x), y, best);
}

/// minimum and maximum: a NaN wins. Equal operands differ at most in the sign of a zero, which
/// `mergeSigns` settles.
Value pickStrictly(Rewriter &out, Predicate better, Op mergeSigns, Value x, Value y) {
  const Value xBits = out.asInteger(x);
  const Value merged = out.bitcast(out.apply(mergeSigns, xBits, out.asInteger(y)), out.type(x));
  Value best = out.select(out.compare(better, y, x), y, x);
  best = out.select(out.compare(Predicate::FOeq, x, y), merged, best);
  const Value nan = out.apply(Op::FAdd, x, y);
  return out.select(out.compare(Predicate::FUno, x, y), nan, best);
}

} // namespace

Value expandSignOp(Rewriter &out, const Instruction &instruction) {
  const Op op = instruction.op;
  if (op != Op::FNeg && op != Op::FAbs && op != Op::CopySign) {
    return {};
  }
  const Bits sign = ir::signBit(instruction.type().bits());
  Value bits = out.asInteger(instruction.x());
  bits = op == Op::FNeg ? out.apply(Op::Xor, bits, sign) : out.apply(Op::And, bits, sign - 1);
  if (op == Op::CopySign) {
    bits = out.apply(Op::Or, bits, out.apply(Op::And, out.asInteger(instruction.y()), sign));
  }
  return out.bitcast(bits, instruction.type());
}

Value expandFloat(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  const Value y = instruction.y();
  switch (instruction.op) {
  case Op::Rint:
  case Op::NearbyInt:
    return out.apply(Op::RoundEven, x);
  case Op::RoundEven:
    return roundToEven(out, x);
  case Op::Floor:
    return roundDown(out, x);
  case Op::Ceil:
    return out.apply(Op::FNeg, out.apply(Op::Floor, out.apply(Op::FNeg, x)));
  case Op::RoundToZero:
    return out.apply(Op::CopySign, out.apply(Op::Floor, out.apply(Op::FAbs, x)), x);
  case Op::Round:
    return roundAwayFromZero(out, x);
  case Op::MinNum:
    return pickNumber(out, Predicate::FOlt, x, y);
  case Op::MaxNum:
    return pickNumber(out, Predicate::FOgt, x, y);
  case Op::Minimum:
    return pickStrictly(out, Predicate::FOlt, Op::Or, x, y);
  case Op::Maximum:
    return pickStrictly(out, Predicate::FOgt, Op::And, x, y);
  default:
    return expandSignOp(out, instruction);
  }
}

Results lowerFloat(Rewriter &out, const Instruction &instruction) {
  const Type type = instruction.type();
  // For f32 operands, these helpers' results are exact wherever an f32 can tell.
  const auto widen = [&](Value x) { return out.cast(Op::FPExt, x, kF64); };
  const auto narrow = [&](Results wide) {
    return Results{out.cast(Op::FPTrunc, wide.first, type), wide.second};
  };
  const Value x = instruction.x();
  const Value y = instruction.y();
  switch (instruction.op) {
  case Op::Fma:
    return callHelper(out, type == kF32 ? Helper::FmaF32 : Helper::FmaF64, {type},
                      {x, y, instruction.z()});
  case Op::FRem:
    return narrow(callHelper(out, Helper::FRem, {kF64}, {widen(x), widen(y)}));
  case Op::Ldexp:
    return narrow(callHelper(out, Helper::Ldexp, {kF64}, {widen(x), y}));
  case Op::Frexp:
    return narrow(callHelper(out, Helper::Frexp, {kF64, kI32}, {widen(x)}));
  default:
    return expandFloat(out, instruction);
  }
}

} // namespace lockstep::codegen::legalizer
