#include "backend/ir/bits.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/fast_path.h"
#include "oracle/reference/values/float_format.h"
#include "oracle/reference/values/lane.h"

#include <llvm/ADT/APSInt.h>

#include <cmath>
#include <optional>
#include <utility>

namespace lockstep::oracle {
namespace {

using llvm::APFloat;
using llvm::RoundingMode;

Lane laneOf(const APFloat &value) { return exactLane(toBits(value)); }

/// `fneg`, `fabs` and `copysign` change the sign bit and nothing else, even of a NaN.
Lane changeSign(const Computation &computation, Lane value, const Lane &source) {
  const Bits sign = ir::signBit(computation.width());
  value.tag = 0;
  if (computation.op == Operation::FNeg) {
    value.bits ^= sign;
    return value;
  }
  value.bits &= ~sign;
  value.unspecified &= ~sign;
  if (value.setBelow == computation.width()) {
    value.setBelow = 0;
  }
  if (computation.op == Operation::CopySign) {
    value.bits |= source.bits & sign;
    value.unspecified |= source.unspecified & sign;
  }
  classifyNan(value, computation.result);
  return value;
}

std::partial_ordering orderOf(ValueType type, Bits a, Bits b) {
  if (type.bits() <= kF64.bits()) {
    return toHostDouble(a, type) <=> toHostDouble(b, type);
  }
  switch (toApFloat(a, type).compare(toApFloat(b, type))) {
  case APFloat::cmpLessThan:
    return std::partial_ordering::less;
  case APFloat::cmpEqual:
    return std::partial_ordering::equivalent;
  case APFloat::cmpGreaterThan:
    return std::partial_ordering::greater;
  default:
    return std::partial_ordering::unordered;
  }
}

bool holdsForFloats(Predicate predicate, std::partial_ordering order) {
  const bool unordered = order == std::partial_ordering::unordered;
  switch (predicate) {
  case Predicate::FOeq:
    return std::is_eq(order);
  case Predicate::FOgt:
    return std::is_gt(order);
  case Predicate::FOge:
    return std::is_gteq(order);
  case Predicate::FOlt:
    return std::is_lt(order);
  case Predicate::FOle:
    return std::is_lteq(order);
  case Predicate::FOne:
    return !unordered && !std::is_eq(order);
  case Predicate::FOrd:
    return !unordered;
  case Predicate::FUno:
    return unordered;
  case Predicate::FUeq:
    return unordered || std::is_eq(order);
  case Predicate::FUgt:
    return !std::is_lteq(order);
  case Predicate::FUge:
    return !std::is_lt(order);
  case Predicate::FUlt:
    return !std::is_gteq(order);
  case Predicate::FUle:
    return !std::is_gt(order);
  case Predicate::FUne:
    return !std::is_eq(order);
  default:
    return predicate == Predicate::FTrue;
  }
}

Lane pickExtreme(const Computation &computation, Bits left, Bits right, bool maySignal) {
  const Operation op = computation.op;
  const ValueType type = computation.result;
  const bool isOf2008 = op == Operation::MinNum || op == Operation::MaxNum;
  const bool skipsNan = op != Operation::Minimum && op != Operation::Maximum;
  const bool wantsLeast =
      op == Operation::MinNum || op == Operation::Minimum || op == Operation::MinimumNumber;
  const std::partial_ordering order = orderOf(type, left, right);
  if (order == std::partial_ordering::unordered) {
    const Lane number = exactLane(isCertainNan(exactLane(left), type) ? right : left);
    if (!skipsNan || isCertainNan(number, type)) {
      return exactLane(quietNanBits(type));
    }
    const Lane either{.bits = number.bits,
                      .unspecified = ir::lowMask(type.bits()),
                      .doubt = Doubt::SignallingNan};
    return isOf2008 && maySignal ? either : number;
  }
  if (std::is_eq(order) && left != right) {
    const Bits sign = ir::signBit(type.bits());
    const bool isOpen = isOf2008 && computation.immediate != kOrdersZeros;
    return {.bits = wantsLeast ? sign : 0,
            .unspecified = isOpen ? sign : 0,
            .doubt = isOpen ? Doubt::ZeroSign : Doubt::None};
  }
  return exactLane(std::is_lt(order) == wantsLeast ? left : right);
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
double inHostDoubles(Operation op, double a, double b) {
  switch (op) {
  case Operation::FAdd:
    return a + b;
  case Operation::FSub:
    return a - b;
  case Operation::FMul:
    return a * b;
  case Operation::FDiv:
    return a / b;
  case Operation::FRem:
    return std::fmod(a, b);
  default:
    return std::sqrt(a);
  }
}

/// APFloat has none. The root of the digits is taken to three more, of which the last is sticky.
APFloat squareRoot(const APFloat &value, ValueType type) {
  if (!value.isFiniteNonZero() || value.isNegative()) {
    return value.isNegative() && !value.isZero() ? APFloat::getQNaN(semanticsOf(type)) : value;
  }
  const int digits = static_cast<int>(mantissaBits(type)) + 3;
  const int shift = 2 * digits - (ilogb(value) & ~1);
  llvm::APSInt square(4 * kLimbBits);
  bool isExact = false;
  scalbn(value, shift, kNearest).convertToInteger(square, RoundingMode::TowardZero, &isExact);
  llvm::APInt root = square.sqrt();
  const llvm::APInt product = root * root;
  if (product != square) {
    root = (product.ugt(square) ? root - 1 : root) | 1;
  }
  APFloat result(semanticsOf(type));
  result.convertFromAPInt(root, /*IsSigned=*/false, kNearest);
  return scalbn(result, -shift / 2, kNearest);
}

Lane arithmetic(Operation op, ValueType type, Bits a, Bits b) {
  if (type.bits() <= kF64.bits()) {
    return exactLane(
        fromHostDouble(inHostDoubles(op, toHostDouble(a, type), toHostDouble(b, type)), type));
  }
  APFloat left = toApFloat(a, type);
  const APFloat right = toApFloat(b, type);
  switch (op) {
  case Operation::FAdd:
    return laneOf(left + right);
  case Operation::FSub:
    return laneOf(left - right);
  case Operation::FMul:
    return laneOf(left * right);
  case Operation::FDiv:
    return laneOf(left / right);
  case Operation::FRem:
    left.mod(right);
    return laneOf(left);
  default:
    return laneOf(squareRoot(left, type));
  }
}

Lane multiplyAndAdd(Operation op, ValueType type, Bits a, Bits b, Bits c) {
  APFloat fused = toApFloat(a, type);
  fused.fusedMultiplyAdd(toApFloat(b, type), toApFloat(c, type), kNearest);
  if (op == Operation::Fma) {
    return laneOf(fused);
  }
  const APFloat apart = toApFloat(a, type) * toApFloat(b, type) + toApFloat(c, type);
  if (fused.isNaN() && apart.isNaN()) {
    return laneOf(fused);
  }
  // The NaN may have any sign and payload, so the two need have no bit in common.
  if (fused.isNaN() || apart.isNaN()) {
    return unspecifiedLane(type.bits(), Doubt::Approximation);
  }
  Lane either = eitherOf(laneOf(fused), laneOf(apart), type);
  either.doubt = Doubt::Approximation;
  return either;
}

int clampedExponent(Bits bits, unsigned width) {
  constexpr ir::SignedBits kBeyondEveryFormat = 1 << 20;
  return static_cast<int>(
      std::clamp(ir::asSigned(bits, width), -kBeyondEveryFormat, kBeyondEveryFormat));
}

LaneResults onPatterns(const Computation &computation, Bits a, Bits b, Bits c, bool maySignal) {
  const ValueType type = computation.operands[0];
  switch (computation.op) {
  case Operation::Fma:
  case Operation::MulAdd:
    return {multiplyAndAdd(computation.op, type, a, b, c)};
  case Operation::Floor:
    return {rounded(toApFloat(a, type), RoundingMode::TowardNegative)};
  case Operation::Ceil:
    return {rounded(toApFloat(a, type), RoundingMode::TowardPositive)};
  case Operation::RoundToZero:
    return {rounded(toApFloat(a, type), RoundingMode::TowardZero)};
  case Operation::Round:
    return {rounded(toApFloat(a, type), RoundingMode::NearestTiesToAway)};
  case Operation::RoundEven:
  case Operation::Rint:
  case Operation::NearbyInt:
    return {rounded(toApFloat(a, type), kNearest)};
  case Operation::MinNum:
  case Operation::MaxNum:
  case Operation::Minimum:
  case Operation::Maximum:
  case Operation::MinimumNumber:
  case Operation::MaximumNumber:
    return {pickExtreme(computation, a, b, maySignal)};
  case Operation::Ldexp:
    return {laneOf(
        scalbn(toApFloat(a, type), clampedExponent(b, computation.operands[1].bits()), kNearest))};
  case Operation::Frexp:
    return split(toApFloat(a, type));
  case Operation::Maths:
    return {computeMaths(computation, a, b)};
  case Operation::FCmp:
    return {exactLane(holdsForFloats(computation.predicate, orderOf(type, a, b)))};
  case Operation::FPTrunc:
  case Operation::FPExt:
    return {laneOf(converted(toApFloat(a, type), computation.result))};
  case Operation::FPToSI:
  case Operation::FPToUI:
  case Operation::FPToSISat:
  case Operation::FPToUISat: {
    const IntegerResult result = floatToInteger(computation, a);
    return {result.poison != Doubt::None ? poisonLane(result.poison)
                                         : exactLane(toBits(result.value))};
  }
  case Operation::SIToFP:
  case Operation::UIToFP:
    return {integerToFloat(computation, toApInt(a, type.bits()))};
  default:
    return {arithmetic(computation.op, type, a, b)};
  }
}

/// Where all that is open about an operand is its sign, both are tried.
LaneResults withOpenOperand(const Computation &computation, LaneInputs inputs, size_t index) {
  const Bits sign = ir::signBit(computation.operands[index].bits());
  if (inputs[index].unspecified != sign) {
    const bool mayBePoison = computation.op == Operation::FPToSI ||
                             computation.op == Operation::FPToUI || computation.has(kNonNeg);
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

Lane testClass(const Computation &computation, const Lane &value) {
  const llvm::FPClassTest possible = possibleClasses(value, computation.operands[0]);
  const llvm::FPClassTest passing =
      possible & static_cast<llvm::FPClassTest>(computation.immediate);
  return passing == llvm::fcNone || passing == possible ? exactLane(passing == possible)
                                                        : unspecifiedLane(1, Doubt::Approximation);
}

} // namespace

IntegerResult floatToInteger(const Computation &computation, Bits bits) {
  const Operation op = computation.op;
  const APFloat value = toApFloat(bits, computation.operands[0]);
  const unsigned width = computation.result.bits();
  const bool isUnsigned = op == Operation::FPToUI || op == Operation::FPToUISat;
  llvm::APSInt result(width, isUnsigned);
  bool isExact = false;
  if (value.convertToInteger(result, RoundingMode::TowardZero, &isExact) != APFloat::opInvalidOp) {
    return {result};
  }
  if (op == Operation::FPToSI || op == Operation::FPToUI) {
    return {result, Doubt::FloatRange};
  }
  if (value.isNaN()) {
    return {llvm::APInt(width, 0)};
  }
  return {value.isNegative() ? llvm::APSInt::getMinValue(width, isUnsigned)
                             : llvm::APSInt::getMaxValue(width, isUnsigned)};
}

Lane integerToFloat(const Computation &computation, const llvm::APInt &value) {
  if (computation.has(kNonNeg) && value.isNegative()) {
    return poisonLane(Doubt::BrokenFlag);
  }
  APFloat result(semanticsOf(computation.result));
  result.convertFromAPInt(value, computation.op == Operation::SIToFP, kNearest);
  return laneOf(result);
}

std::optional<uint64_t> word::onFloats(const Computation &computation, uint64_t a, uint64_t b) {
  const ValueType type = computation.operands[0];
  const double left = toHostDouble(a, type);
  const double right = toHostDouble(b, type);
  if (computation.op == Operation::FCmp) {
    return holdsForFloats(computation.predicate, left <=> right);
  }
  double value = left;
  switch (computation.op) {
  case Operation::MinNum:
  case Operation::Minimum:
  case Operation::MaxNum:
  case Operation::Maximum: {
    const bool wantsLeast =
        computation.op == Operation::MinNum || computation.op == Operation::Minimum;
    return std::islessgreater(left, right) ? std::optional((left < right) == wantsLeast ? a : b)
                                           : std::nullopt;
  }
  case Operation::Floor:
    value = std::floor(left);
    break;
  case Operation::Ceil:
    value = std::ceil(left);
    break;
  case Operation::RoundToZero:
    value = std::trunc(left);
    break;
  case Operation::FPExt:
  case Operation::FPTrunc:
    break;
  default:
    value = inHostDoubles(computation.op, left, right);
  }
  return std::isnan(value) ? std::nullopt
                           : std::optional<uint64_t>(fromHostDouble(value, computation.result));
}

/// Only where a double holds the integer, so that nothing is rounded twice.
std::optional<uint64_t> word::convert(const Computation &computation, uint64_t a) {
  constexpr int64_t kExactLimit = int64_t{1} << std::numeric_limits<double>::digits;
  const Operation op = computation.op;
  const bool isSigned =
      op == Operation::SIToFP || op == Operation::FPToSI || op == Operation::FPToSISat;
  if (computation.result.isFloat()) {
    const int64_t number = toSigned(a, computation.width());
    if ((number < 0 && !isSigned) || number >= kExactLimit || number <= -kExactLimit) {
      return std::nullopt;
    }
    return fromHostDouble(static_cast<double>(number), computation.result);
  }
  const double value = toHostDouble(a, computation.operands[0]);
  if (!std::isless(std::abs(value), static_cast<double>(kExactLimit))) {
    return std::nullopt;
  }
  const auto number = static_cast<int64_t>(value);
  const unsigned width = computation.result.bits();
  const uint64_t bits = wrap(static_cast<uint64_t>(number), width);
  const bool fits = isSigned ? toSigned(bits, width) == number : std::cmp_equal(bits, number);
  return fits ? std::optional(bits) : std::nullopt;
}

LaneResults computeFloats(const Computation &computation, const LaneInputs &inputs) {
  if (computation.op == Operation::FNeg || computation.op == Operation::FAbs ||
      computation.op == Operation::CopySign) {
    return {changeSign(computation, inputs[0], inputs[1])};
  }
  if (computation.op == Operation::ClassTest) {
    return {testClass(computation, inputs[0])};
  }
  std::array<Bits, kMaxComputationOperands> patterns{};
  bool maySignal = false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const ValueType type = computation.operands[index];
    const Lane &input = inputs[index];
    patterns[index] = input.bits;
    if (type.isFloat() && isCertainNan(input, type)) {
      maySignal |= (knownOnes(input) & quietBit(type)) == 0;
      patterns[index] = quietNanBits(type);
    } else if (input.unspecified != 0) {
      return withOpenOperand(computation, inputs, index);
    } else if (!isCanonical(input.bits, type)) {
      return {poisonLane(Doubt::Approximation), poisonLane(Doubt::Approximation)};
    }
  }
  LaneResults results = onPatterns(computation, patterns[0], patterns[1], patterns[2], maySignal);
  if (computation.result.isFloat() && isCertainNan(results.first, computation.result)) {
    results.first = computedNan(computation.result, maySignal);
  } else if (maySignal && computation.op == Operation::Maths) {
    // Such as pow(sNaN, 0), which is 1 or a NaN.
    results.first.unspecified = ir::lowMask(computation.result.bits());
  }
  return results;
}

} // namespace lockstep::oracle
