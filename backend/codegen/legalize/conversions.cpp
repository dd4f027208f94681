#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"

#include <cmath>

namespace lockstep::codegen::legalizer {
namespace {

double powerOfTwo(unsigned exponent) { return std::ldexp(1.0, static_cast<int>(exponent)); }

/// The narrower of i32 and i64 that holds every value of `type` as a signed number, or else void.
Type signedHolder(Type type, bool isSigned) {
  const unsigned needed = type.bits() + (isSigned ? 0 : 1);
  if (needed > kWordBits) {
    return kVoid;
  }
  return needed <= kI32.bits() ? kI32 : kI64;
}

/// The bounds are powers of two, so they are exact, or infinite where no finite float is too large.
Value saturate(Rewriter &out, Value x, Type to, bool isSigned) {
  const Type from = out.type(x);
  const unsigned valueBits = to.bits() - (isSigned ? 1 : 0);
  Value result = out.cast(isSigned ? Op::FPToSI : Op::FPToUI, x, to);
  const auto replace = [&](Predicate predicate, Value bound, Bits replacement) {
    result = out.select(out.compare(predicate, x, bound), out.constant(to, replacement), result);
  };
  replace(Predicate::FOge, out.floating(from, powerOfTwo(valueBits)), ir::lowMask(valueBits));
  if (isSigned) {
    replace(Predicate::FOlt, out.floating(from, -powerOfTwo(valueBits)), ir::signBit(to.bits()));
    replace(Predicate::FUno, x, 0);
  } else {
    replace(Predicate::FUlt, out.constant(from, 0), 0);
  }
  return result;
}

Value floatToUnsignedWord(Rewriter &out, Value x) {
  const Value half = out.floating(out.type(x), powerOfTwo(kWordBits - 1));
  const Value small = out.cast(Op::FPToSI, x, kI64);
  const Value excess = out.cast(Op::FPToSI, out.apply(Op::FSub, x, half), kI64);
  const Value large = out.apply(Op::Xor, excess, ir::signBit(kWordBits));
  return out.select(out.compare(Predicate::FOlt, x, half), small, large);
}

/// A large one is halved and doubled again. The bit shifted out stays, so that it still breaks
/// ties.
Value unsignedWordToFloat(Rewriter &out, Value x, Type to) {
  const Value lowestBit = out.apply(Op::And, x, 1);
  const Value halved = out.apply(Op::Or, out.apply(Op::LShr, x, 1), lowestBit);
  const Value isLarge = out.compare(Predicate::Slt, x, 0);
  const Value converted = out.cast(Op::SIToFP, out.select(isLarge, halved, x), to);
  return out.select(isLarge, out.apply(Op::FAdd, converted, converted), converted);
}

} // namespace

Value lowerFloatToInt(Rewriter &out, const Instruction &instruction) {
  const Op op = instruction.op;
  const Value x = instruction.x();
  const Type to = instruction.type();
  if (op == Op::FPToSISat || op == Op::FPToUISat) {
    return saturate(out, x, to, op == Op::FPToSISat);
  }
  if (const Type holder = signedHolder(to, op == Op::FPToSI); !holder.isVoid()) {
    return out.cast(Op::Trunc, out.cast(Op::FPToSI, x, holder), to);
  }
  if (to == kI64) {
    return floatToUnsignedWord(out, x);
  }
  const Value wide = out.cast(Op::FPExt, x, kF64);
  return out.cast(Op::Trunc, callHelper(out, Helper::F64To128, {kI128}, {wide}).first, to);
}

Value lowerIntToFloat(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  const Type to = instruction.type();
  const bool isSigned = instruction.op == Op::SIToFP || instruction.details.has(kNonNeg);
  const Extension extension = isSigned ? Extension::Sign : Extension::Zero;
  if (const Type holder = signedHolder(out.type(x), isSigned); !holder.isVoid()) {
    return out.cast(Op::SIToFP, out.resize(x, holder, extension), to);
  }
  if (out.type(x) == kI64) {
    return unsignedWordToFloat(out, x, to);
  }
  const Helper toSingle = isSigned ? Helper::Signed128ToF32 : Helper::Unsigned128ToF32;
  const Helper toDouble = isSigned ? Helper::Signed128ToF64 : Helper::Unsigned128ToF64;
  const Value wide = out.resize(x, kI128, extension);
  return callHelper(out, to == kF32 ? toSingle : toDouble, {to}, {wide}).first;
}

} // namespace lockstep::codegen::legalizer
