// The maths library. Its results are known only in their leading digits.

#include "backend/ir/bits.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/float_format.h"
#include "oracle/reference/values/lane.h"

#include <bit>
#include <cmath>

namespace lockstep::oracle {
namespace {

double inHostLibrary(MathsFunction function, double a, double b) {
  using Unary = double (*)(double);
  // In the order of `MathsFunction`.
  static constexpr auto kUnary =
      std::to_array<Unary>({::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::sinh, ::cosh, ::tanh,
                            ::exp, ::exp2, ::exp10, ::log, ::log2, ::log10});
  if (function < MathsFunction::Atan2) {
    return kUnary[std::to_underlying(function)](a);
  }
  return function == MathsFunction::Atan2 ? std::atan2(a, b) : std::pow(a, b);
}

} // namespace

Lane computeMaths(const Computation &computation, Bits a, Bits b) {
  const ValueType type = computation.result;
  const auto function = static_cast<MathsFunction>(computation.immediate);
  const bool byMultiplying = function == MathsFunction::PowInteger;
  const double second = byMultiplying
                            ? static_cast<double>(ir::asSigned(b, computation.operands[1].bits()))
                            : toHostDouble(b, type);
  const double first = toHostDouble(a, type);
  const double value = inHostLibrary(function, first, second);
  Lane result{.bits = fromHostDouble(value, type), .doubt = Doubt::Approximation};
  const bool fromSpecial = !std::isnormal(first);
  const bool isSpecial = !toApFloat(result.bits, type).isNormal();
  constexpr double kFewFactors = 8;
  if (type.bits() > kF64.bits() || (byMultiplying && std::abs(second) > kFewFactors) ||
      (isSpecial && !fromSpecial && !std::isnan(value))) {
    result.unspecified = ir::lowMask(type.bits());
  } else if (!isSpecial) {
    // Half of the digits leave room for the rewrites that LLVM makes without any flag.
    const Bits error = Bits{1} << (mantissaBits(type) / 2);
    const auto differing = static_cast<uint64_t>((result.bits - error) ^ (result.bits + error));
    result.unspecified = ir::lowMask(std::bit_width(differing));
  }
  return result;
}

} // namespace lockstep::oracle
