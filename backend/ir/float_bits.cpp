#include "backend/ir/float_bits.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

// Halves are converted by hand: not every compiler that embeds the backend has `_Float16`, and some
// runtimes narrow a double through float, which rounds twice.
namespace lockstep::ir {
namespace {

constexpr int kHalfMantissa = mantissaBits(kF16);
constexpr uint32_t kHalfSign = 0x8000;
constexpr uint32_t kHalfImplicitOne = 1U << kHalfMantissa;
constexpr auto kHalfInfinity = static_cast<uint32_t>(infinityBits(kF16));
/// The exponent of the smallest subnormal.
constexpr int kHalfSmallestStep = -24;
/// Halfway between the largest half and the next power of two.
constexpr double kHalfOverflow = 65520;

double halfMagnitudeToDouble(uint32_t magnitude) {
  if (magnitude >= kHalfInfinity) {
    return magnitude == kHalfInfinity ? std::numeric_limits<double>::infinity()
                                      : std::numeric_limits<double>::quiet_NaN();
  }
  const auto exponent = static_cast<int>(magnitude / kHalfImplicitOne);
  const uint32_t mantissa = magnitude % kHalfImplicitOne;
  if (exponent == 0) {
    return std::ldexp(mantissa, kHalfSmallestStep);
  }
  return std::ldexp(mantissa + kHalfImplicitOne, kHalfSmallestStep + exponent - 1);
}

uint32_t halfMagnitudeFromDouble(double magnitude) {
  if (std::isnan(magnitude)) {
    return static_cast<uint32_t>(quietNanBits(kF16));
  }
  if (magnitude >= kHalfOverflow) {
    return kHalfInfinity;
  }
  const bool subnormal = magnitude < std::ldexp(kHalfImplicitOne, kHalfSmallestStep);
  const int step = subnormal ? kHalfSmallestStep : std::ilogb(magnitude) - kHalfMantissa;
  const auto steps = static_cast<uint32_t>(std::nearbyint(std::ldexp(magnitude, -step)));
  // The implicit one, and a mantissa that rounds up, both carry into the exponent.
  return static_cast<uint32_t>(step - kHalfSmallestStep) * kHalfImplicitOne + steps;
}

} // namespace

double toDouble(Type type, Bits bits) {
  if (type.element() == kF64) {
    return std::bit_cast<double>(static_cast<uint64_t>(bits));
  }
  const auto word = static_cast<uint32_t>(bits);
  if (type.element() == kF32) {
    return std::bit_cast<float>(word);
  }
  const double magnitude = halfMagnitudeToDouble(word & ~kHalfSign);
  return (word & kHalfSign) != 0 ? -magnitude : magnitude;
}

Bits fromDouble(Type type, double value) {
  if (type.element() == kF64) {
    return std::bit_cast<uint64_t>(value);
  }
  if (type.element() == kF32) {
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  }
  return (std::signbit(value) ? kHalfSign : 0) | halfMagnitudeFromDouble(std::fabs(value));
}

} // namespace lockstep::ir
