#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

// An f16 is held as its bits, and computed with as an f32. That has 24 digits to its 11, and with
// at least twice as many plus two, rounding a sum, product, quotient or root twice does no harm.
// An integer is exact in an f32 well past the point where an f16 overflows.
namespace lockstep::codegen::legalizer {
namespace {

/// Moves the fields into place, and multiplies to correct the exponent, which also normalises.
Value extendToSingle(Rewriter &out, Value x) {
  if (out.isConstant(x)) {
    return out.floating(kF32, ir::toDouble(kF16, out.body().bits(x)));
  }
  constexpr double kBiasDifference = 0x1p112;
  constexpr Bits kSign = ir::signBit(kF16.bits());
  const Value bits = out.cast(Op::ZExt, out.asInteger(x), kI32);
  const Value magnitude = out.apply(Op::And, bits, kSign - 1);
  const Value moved =
      out.apply(Op::Shl, magnitude, ir::mantissaBits(kF32) - ir::mantissaBits(kF16));
  const Value finite = out.asInteger(
      out.apply(Op::FMul, out.bitcast(moved, kF32), out.floating(kF32, kBiasDifference)));
  const Value special = out.apply(Op::Or, moved, ir::infinityBits(kF32));
  const Value isFinite = out.compare(Predicate::Ult, magnitude, ir::infinityBits(kF16));
  const Value unsignedBits = out.select(isFinite, finite, special);
  const Value sign = out.apply(Op::Shl, out.apply(Op::And, bits, kSign), kF32.bits() - kF16.bits());
  return out.bitcast(out.apply(Op::Or, unsignedBits, sign), kF32);
}

Value extend(Rewriter &out, Value x, Type to) {
  return out.cast(Op::FPExt, extendToSingle(out, x), to);
}

Value roundToHalf(Rewriter &out, Value x) {
  const Value wide = out.cast(Op::FPExt, x, kF64);
  return out.bitcast(callHelper(out, Helper::F64ToF16, {kI16}, {wide}).first, kF16);
}

/// In an f64 the product is exact. The sum is too, unless the product is far too small to bring it
/// near a tie, or so large that the result overflows anyway.
Value fusedMultiplyAddOfHalves(Rewriter &out, const Instruction &instruction) {
  const Value x = extend(out, instruction.x(), kF64);
  const Value product = out.apply(Op::FMul, x, extend(out, instruction.y(), kF64));
  return roundToHalf(out, out.apply(Op::FAdd, product, extend(out, instruction.z(), kF64)));
}

} // namespace

Results lowerHalf(Rewriter &out, const Instruction &instruction) {
  if (instruction.op == Op::FPExt) {
    return extend(out, instruction.x(), instruction.type());
  }
  if (instruction.op == Op::FPTrunc) {
    return roundToHalf(out, instruction.x());
  }
  if (instruction.op == Op::Fma) {
    return fusedMultiplyAddOfHalves(out, instruction);
  }
  if (const Value exact = expandSignOp(out, instruction)) {
    return exact;
  }

  Instruction single = instruction;
  for (Value &operand : single.operands) {
    if (operand && out.type(operand) == kF16) {
      operand = extendToSingle(out, operand);
    }
  }
  if (instruction.type() != kF16) {
    return out.emit(single);
  }
  single.types.first = kF32;
  const Results results = out.emit(single);
  return {roundToHalf(out, results.first), results.second};
}

} // namespace lockstep::codegen::legalizer
