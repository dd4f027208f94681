#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "oracle/reference/ap_int.h"
#include "oracle/reference/computation.h"
#include "oracle/reference/fast_path.h"
#include "oracle/reference/lane.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

namespace lockstep::oracle {
namespace {

using llvm::APFloat;
using llvm::RoundingMode;

constexpr RoundingMode kNearest = RoundingMode::NearestTiesToEven;

const llvm::fltSemantics &semanticsOf(Type type) {
  if (type.element() == kF16) {
    return APFloat::IEEEhalf();
  }
  return type.element() == kF32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

APFloat toApFloat(Bits bits, Type type) { return {semanticsOf(type), toApInt(bits, type.bits())}; }

Lane laneOf(const APFloat &value) { return exactLane(toBits(value.bitcastToAPInt())); }

APFloat converted(APFloat value, Type type) {
  bool inexact = false;
  value.convert(semanticsOf(type), kNearest, &inexact);
  return value;
}

double toHostDouble(Bits bits, Type type) {
  if (type.element() == kF16) {
    return converted(toApFloat(bits, type), kF64).convertToDouble();
  }
  return type.element() == kF32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                : std::bit_cast<double>(static_cast<uint64_t>(bits));
}

Lane fromHostDouble(double value, Type type) {
  if (type.element() == kF16) {
    return laneOf(converted(APFloat(value), type));
  }
  return exactLane(type.element() == kF32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                          : std::bit_cast<uint64_t>(value));
}

Bits quietBit(Type type) { return Bits{1} << (ir::mantissaBits(type) - 1); }

/// `fneg`, `fabs` and `copysign` change the sign bit and nothing else, even of a NaN.
Lane changeSign(const Computation &computation, Lane value, const Lane &source) {
  const Bits sign = ir::signBit(computation.width());
  if (computation.op == Op::FNeg) {
    value.bits ^= sign;
    return value;
  }
  value.bits &= ~sign;
  value.unspecified &= ~sign;
  if (value.setBelow == computation.width()) {
    value.setBelow = 0;
  }
  if (computation.op == Op::CopySign) {
    value.bits |= source.bits & sign;
    value.unspecified |= source.unspecified & sign;
  }
  classifyNan(value, computation.result);
  return value;
}

bool holdsForFloats(Predicate predicate, double a, double b) {
  switch (predicate) {
  case Predicate::FOeq:
    return a == b;
  case Predicate::FOgt:
    return a > b;
  case Predicate::FOge:
    return a >= b;
  case Predicate::FOlt:
    return a < b;
  case Predicate::FOle:
    return a <= b;
  case Predicate::FOne:
    return a < b || a > b;
  case Predicate::FOrd:
    return !std::isunordered(a, b);
  case Predicate::FUno:
    return std::isunordered(a, b);
  case Predicate::FUeq:
    return std::isunordered(a, b) || a == b;
  case Predicate::FUgt:
    return !(a <= b);
  case Predicate::FUge:
    return !(a < b);
  case Predicate::FUlt:
    return !(a >= b);
  case Predicate::FUle:
    return !(a > b);
  case Predicate::FUne:
    return a != b;
  default:
    return predicate == Predicate::FTrue;
  }
}

Lane pickExtreme(Op op, Type type, Bits left, Bits right, bool maySignal) {
  const double a = toHostDouble(left, type);
  const double b = toHostDouble(right, type);
  const bool skipsNan = op == Op::MinNum || op == Op::MaxNum;
  const bool wantsLeast = op == Op::MinNum || op == Op::Minimum;
  if (std::isnan(a) || std::isnan(b)) {
    if (!skipsNan || (std::isnan(a) && std::isnan(b))) {
      return exactLane(ir::quietNanBits(type));
    }
    return maySignal ? unspecifiedLane(type.bits(), Doubt::SignallingNan)
                     : exactLane(std::isnan(a) ? right : left);
  }
  if (a == b && left != right) {
    const Bits sign = ir::signBit(type.bits());
    return {.bits = wantsLeast ? sign : 0,
            .unspecified = skipsNan ? sign : 0,
            .doubt = skipsNan ? Doubt::ZeroSign : Doubt::None};
  }
  return exactLane((a < b) == wantsLeast ? left : right);
}

Lane toInteger(const Computation &computation, const APFloat &value) {
  const Op op = computation.op;
  const unsigned width = computation.result.bits();
  const bool isUnsigned = op == Op::FPToUI || op == Op::FPToUISat;
  llvm::APSInt result(width, isUnsigned);
  bool isExact = false;
  if (value.convertToInteger(result, RoundingMode::TowardZero, &isExact) != APFloat::opInvalidOp) {
    return exactLane(toBits(result));
  }
  if (op == Op::FPToSI || op == Op::FPToUI) {
    return poisonLane(Doubt::FloatRange);
  }
  if (value.isNaN()) {
    return exactLane(0);
  }
  return exactLane(toBits(value.isNegative() ? llvm::APSInt::getMinValue(width, isUnsigned)
                                             : llvm::APSInt::getMaxValue(width, isUnsigned)));
}

Lane fromInteger(const Computation &computation, Bits bits) {
  const llvm::APInt value = toApInt(bits, computation.width());
  if (computation.has(kNonNeg) && value.isNegative()) {
    return poisonLane(Doubt::BrokenFlag);
  }
  APFloat result(semanticsOf(computation.result));
  result.convertFromAPInt(value, computation.op == Op::SIToFP, kNearest);
  return laneOf(result);
}

Lane rounded(APFloat value, RoundingMode mode) {
  value.roundToIntegral(mode);
  return laneOf(value);
}

LaneResults split(const APFloat &value) {
  int exponent = 0;
  const Lane fraction = laneOf(frexp(value, exponent, kNearest));
  return {fraction, value.isFinite() ? exactLane(static_cast<uint32_t>(exponent))
                                     : unspecifiedLane(kI32.bits(), Doubt::FrexpExponent)};
}

/// A double has more than twice the digits of the narrower formats, so for these ops rounding to it
/// first changes nothing. `fmod` is exact.
std::optional<double> inHostDoubles(Op op, Type type, Bits a, Bits b) {
  switch (op) {
  case Op::FAdd:
    return toHostDouble(a, type) + toHostDouble(b, type);
  case Op::FSub:
    return toHostDouble(a, type) - toHostDouble(b, type);
  case Op::FMul:
    return toHostDouble(a, type) * toHostDouble(b, type);
  case Op::FDiv:
    return toHostDouble(a, type) / toHostDouble(b, type);
  case Op::FRem:
    return std::fmod(toHostDouble(a, type), toHostDouble(b, type));
  case Op::Sqrt:
    return std::sqrt(toHostDouble(a, type));
  default:
    return std::nullopt;
  }
}

LaneResults onPatterns(const Computation &computation, Bits a, Bits b, Bits c, bool maySignal) {
  const Type type = computation.operands[0];
  if (const std::optional<double> value = inHostDoubles(computation.op, type, a, b)) {
    return {fromHostDouble(*value, type)};
  }
  switch (computation.op) {
  case Op::Fma: {
    APFloat value = toApFloat(a, type);
    value.fusedMultiplyAdd(toApFloat(b, type), toApFloat(c, type), kNearest);
    return {laneOf(value)};
  }
  case Op::Floor:
    return {rounded(toApFloat(a, type), RoundingMode::TowardNegative)};
  case Op::Ceil:
    return {rounded(toApFloat(a, type), RoundingMode::TowardPositive)};
  case Op::RoundToZero:
    return {rounded(toApFloat(a, type), RoundingMode::TowardZero)};
  case Op::Round:
    return {rounded(toApFloat(a, type), RoundingMode::NearestTiesToAway)};
  case Op::RoundEven:
  case Op::Rint:
  case Op::NearbyInt:
    return {rounded(toApFloat(a, type), kNearest)};
  case Op::MinNum:
  case Op::MaxNum:
  case Op::Minimum:
  case Op::Maximum:
    return {pickExtreme(computation.op, type, a, b, maySignal)};
  case Op::Ldexp:
    return {laneOf(scalbn(toApFloat(a, type), static_cast<int32_t>(b), kNearest))};
  case Op::Frexp:
    return split(toApFloat(a, type));
  case Op::FCmp:
    return {exactLane(
        holdsForFloats(computation.predicate, toHostDouble(a, type), toHostDouble(b, type)))};
  case Op::FPTrunc:
  case Op::FPExt:
    return {laneOf(converted(toApFloat(a, type), computation.result))};
  case Op::FPToSI:
  case Op::FPToUI:
  case Op::FPToSISat:
  case Op::FPToUISat:
    return {toInteger(computation, toApFloat(a, type))};
  case Op::SIToFP:
  case Op::UIToFP:
    return {fromInteger(computation, a)};
  default:
    std::unreachable();
  }
}

/// Where all that is open about an operand is its sign, both are tried.
LaneResults withOpenOperand(const Computation &computation, LaneInputs inputs, size_t index) {
  const Bits sign = ir::signBit(computation.operands[index].bits());
  if (inputs[index].unspecified != sign) {
    const bool mayBePoison =
        computation.op == Op::FPToSI || computation.op == Op::FPToUI || computation.has(kNonNeg);
    return {mayBePoison ? poisonLane() : unspecifiedLane(computation.result.bits()),
            unspecifiedLane(kI32.bits())};
  }
  inputs[index] = exactLane(inputs[index].bits);
  const LaneResults one = computeFloats(computation, inputs);
  inputs[index].bits ^= sign;
  const LaneResults other = computeFloats(computation, inputs);
  return {eitherOf(one.first, other.first, computation.result),
          eitherOf(one.second, other.second, kI32)};
}

} // namespace

std::optional<uint64_t> small::onFloats(const Computation &computation, uint64_t a, uint64_t b) {
  const Type type = computation.operands[0];
  if (computation.op == Op::FCmp) {
    return holdsForFloats(computation.predicate, toHostDouble(a, type), toHostDouble(b, type));
  }
  const double value = *inHostDoubles(computation.op, type, a, b);
  return std::isnan(value) ? std::nullopt
                           : std::optional<uint64_t>(fromHostDouble(value, type).bits);
}

LaneResults computeFloats(const Computation &computation, const LaneInputs &inputs) {
  if (computation.op == Op::FNeg || computation.op == Op::FAbs || computation.op == Op::CopySign) {
    return {changeSign(computation, inputs[0], inputs[1])};
  }
  std::array<Bits, kMaxComputationOperands> patterns{};
  bool maySignal = false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Type type = computation.operands[index];
    const Lane &input = inputs[index];
    patterns[index] = input.bits;
    if (type.isFloat() && isCertainNan(input, type)) {
      maySignal |= (knownOnes(input) & quietBit(type)) == 0;
      patterns[index] = ir::quietNanBits(type);
    } else if (input.unspecified != 0) {
      return withOpenOperand(computation, inputs, index);
    }
  }
  LaneResults results = onPatterns(computation, patterns[0], patterns[1], patterns[2], maySignal);
  if (computation.result.isFloat() && isCertainNan(results.first, computation.result)) {
    results.first = computedNan(computation.result, maySignal);
  }
  return results;
}

} // namespace lockstep::oracle
