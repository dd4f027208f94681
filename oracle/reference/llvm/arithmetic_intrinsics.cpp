// The intrinsics that compute lane by lane.

#include "oracle/reference/llvm/intrinsics.h"
#include "oracle/reference/values/float_format.h"

#include <llvm/ADT/StringMap.h>

namespace lockstep::oracle {
namespace {

const llvm::StringMap<Operation> &directIntrinsics() {
  using enum Operation;
  // clang-format off
  static const llvm::StringMap<Operation> table{
      {"smin", SMin}, {"smax", SMax}, {"umin", UMin}, {"umax", UMax}, {"fshl", FShl},
      {"fshr", FShr}, {"bswap", BSwap}, {"bitreverse", BitReverse}, {"ctpop", CtPop},
      {"sadd.with.overflow", SAddOverflow}, {"uadd.with.overflow", UAddOverflow},
      {"ssub.with.overflow", SSubOverflow}, {"usub.with.overflow", USubOverflow},
      {"smul.with.overflow", SMulOverflow}, {"umul.with.overflow", UMulOverflow},
      {"sadd.sat", SAddSat}, {"uadd.sat", UAddSat}, {"ssub.sat", SSubSat}, {"usub.sat", USubSat},
      {"fabs", FAbs}, {"copysign", CopySign}, {"sqrt", Sqrt}, {"fma", Fma}, {"fmuladd", MulAdd},
      {"floor", Floor}, {"ceil", Ceil}, {"trunc", RoundToZero}, {"round", Round},
      {"roundeven", RoundEven}, {"rint", Rint}, {"nearbyint", NearbyInt}, {"ldexp", Ldexp},
      {"minnum", MinNum}, {"maxnum", MaxNum}, {"minimum", Minimum}, {"maximum", Maximum},
      {"minimumnum", MinimumNumber}, {"maximumnum", MaximumNumber},
      {"fptosi.sat", FPToSISat}, {"fptoui.sat", FPToUISat}};
  // clang-format on
  return table;
}

const llvm::StringMap<MathsFunction> &mathsIntrinsics() {
  using enum MathsFunction;
  // clang-format off
  static const llvm::StringMap<MathsFunction> table{
      {"sin", Sin}, {"cos", Cos}, {"tan", Tan}, {"asin", Asin}, {"acos", Acos}, {"atan", Atan},
      {"sinh", Sinh}, {"cosh", Cosh}, {"tanh", Tanh}, {"exp", Exp}, {"exp2", Exp2},
      {"exp10", Exp10}, {"log", Log}, {"log2", Log2}, {"log10", Log10}, {"atan2", Atan2},
      {"pow", Pow}, {"powi", PowInteger}};
  // clang-format on
  return table;
}

Operand emitMaths(Emitter &out, const IntrinsicCall &call, MathsFunction function) {
  return out.emit({.op = Operation::Maths,
                   .math = call.math,
                   .immediate = std::to_underlying(function),
                   .result = call.type},
                  call.arguments);
}

/// -1, 0 or 1.
Operand compareThreeWays(Emitter &out, const IntrinsicCall &call, bool isSigned) {
  const Operand left = out.settled(call.arguments[0]);
  const Operand right = out.settled(call.arguments[1]);
  const auto isOrdered = [&](Operand one, Operand other) {
    const Operand less = out.compare(isSigned ? Predicate::Slt : Predicate::Ult, one, other);
    return out.resize(less, call.type.bits(), /*isSigned=*/false);
  };
  return out.apply(Operation::Sub, {isOrdered(right, left), isOrdered(left, right)});
}

/// Of an integer that is wider than `bits`.
Operand clampTo(Emitter &out, Operand wide, unsigned bits, bool isSigned) {
  const unsigned width = wide.type.bits();
  if (!isSigned) {
    const Operand most = out.number(wide.type, llvm::APInt::getMaxValue(bits).zext(width));
    return out.apply(Operation::UMin, {wide, most});
  }
  const Operand most = out.number(wide.type, llvm::APInt::getSignedMaxValue(bits).sext(width));
  const Operand least = out.number(wide.type, llvm::APInt::getSignedMinValue(bits).sext(width));
  return out.apply(Operation::SMax, {out.apply(Operation::SMin, {wide, most}), least});
}

Operand shiftSaturating(Emitter &out, const IntrinsicCall &call, bool isSigned) {
  const unsigned bits = call.type.bits();
  const Operand amount = out.settled(call.arguments[1]);
  const Operand wide = out.apply(Operation::Shl, {out.resize(call.arguments[0], 2 * bits, isSigned),
                                                  out.resize(amount, 2 * bits, false)});
  // Zero, unless the amount is out of range: then poison.
  const Operand guard = out.apply(Operation::Shl, {out.number(call.type, 0), amount});
  return out.apply(Operation::Or,
                   {out.resize(clampTo(out, wide, bits, isSigned), bits, isSigned), guard});
}

/// "smul.fix", "udiv.fix.sat" and the like. The direction of rounding is the target's.
Operand computeFixedPoint(Emitter &out, const IntrinsicCall &call) {
  const bool isSigned = call.name.starts_with("s");
  const unsigned bits = call.type.bits();
  const Operand left = out.settled(out.resize(call.arguments[0], 2 * bits + 1, isSigned));
  const Operand right = out.settled(out.resize(call.arguments[1], 2 * bits + 1, isSigned));
  const Operand one =
      out.number(left.type, llvm::APInt::getOneBitSet(left.type.bits(), call.immediate(2)));
  const bool multiplies = call.name.contains("mul");
  const Operand dividend = out.apply(Operation::Mul, {left, multiplies ? right : one});
  const Operand divisor = multiplies ? one : right;
  const Operand quotient = out.apply(Operation::SDiv, {dividend, divisor});
  const Operand isExact = out.compare(
      Predicate::Eq, out.apply(Operation::SRem, {dividend, divisor}), out.number(left.type, 0));
  const Operand result = call.name.ends_with(".sat")
                             ? out.resize(clampTo(out, quotient, bits, isSigned), bits, isSigned)
                             : out.resize(quotient, bits, isSigned, isSigned ? kNsw : kNuw);
  const bool isSource = out.decoding().choices == Choices::LeftOpen;
  return isSource ? out.select(isExact, result, out.poison(call.type)) : result;
}

Operand roundToInteger(Emitter &out, const IntrinsicCall &call, Operation rounding) {
  const Operand whole = out.apply(rounding, call.arguments, call.math);
  return out.apply(Operation::Freeze,
                   {out.emit({.op = Operation::FPToSI, .result = call.type}, {whole})});
}

Operand splitExponent(Emitter &out, const IntrinsicCall &call) {
  const Operand fraction = out.apply(Operation::Frexp, call.arguments, call.math);
  const Operand exponent{fraction.place + fraction.type.size(), fraction.type.withElement(kI32)};
  const unsigned bits = call.call.getType()->getStructElementType(1)->getScalarSizeInBits();
  return out.assemble(call.type, {fraction, out.resize(exponent, bits, /*isSigned=*/true)});
}

Lowered lowerIntegerIntrinsic(Emitter &out, const IntrinsicCall &call) {
  const llvm::StringRef name = call.name;
  const auto withFlag = [&](Operation op, Flags flag) {
    return out.emit(
        {.op = op, .flags = call.immediate(1) != 0 ? flag : kNoFlags, .result = call.type},
        {call.arguments[0]});
  };
  if (name == "abs") {
    return withFlag(Operation::Abs, kNsw);
  }
  if (name == "ctlz" || name == "cttz") {
    return withFlag(name == "ctlz" ? Operation::Ctlz : Operation::Cttz, kNonZero);
  }
  if (name == "scmp" || name == "ucmp") {
    return compareThreeWays(out, call, name == "scmp");
  }
  if (name == "sshl.sat" || name == "ushl.sat") {
    return shiftSaturating(out, call, name == "sshl.sat");
  }
  if (name.drop_front().starts_with("mul.fix") || name.drop_front().starts_with("div.fix")) {
    return computeFixedPoint(out, call);
  }
  return std::nullopt;
}

Lowered lowerFloatIntrinsic(Emitter &out, const IntrinsicCall &call) {
  const llvm::StringRef name = call.name;
  if (name == "is.fpclass") {
    return out.emit(
        {.op = Operation::ClassTest, .immediate = call.immediate(1), .result = call.type},
        {call.arguments[0]});
  }
  if (name == "canonicalize") {
    const llvm::APFloat one(semanticsOf(call.type), 1);
    return out.apply(Operation::FMul,
                     {call.arguments[0], out.number(call.type, one.bitcastToAPInt())}, call.math);
  }
  if (name == "lround" || name == "llround" || name == "lrint" || name == "llrint") {
    return roundToInteger(out, call, name.ends_with("round") ? Operation::Round : Operation::Rint);
  }
  if (name == "frexp") {
    return splitExponent(out, call);
  }
  if (name == "sincos") {
    return out.assemble(call.type, {emitMaths(out, call, MathsFunction::Sin),
                                    emitMaths(out, call, MathsFunction::Cos)});
  }
  return std::nullopt;
}

} // namespace

Lowered lowerArithmetic(Emitter &out, const IntrinsicCall &call) {
  if (call.arguments.size() > 1 && call.type.isFloat() && call.arguments[1].type.isWide()) {
    return std::nullopt;
  }
  if (const auto found = directIntrinsics().find(call.name); found != directIntrinsics().end()) {
    return out.emit({.op = found->second, .math = call.math, .result = call.type}, call.arguments);
  }
  if (const auto found = mathsIntrinsics().find(call.name); found != mathsIntrinsics().end()) {
    return emitMaths(out, call, found->second);
  }
  const Lowered lowered = lowerIntegerIntrinsic(out, call);
  return lowered ? lowered : lowerFloatIntrinsic(out, call);
}

} // namespace lockstep::oracle
