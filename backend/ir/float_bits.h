#pragma once

#include <lockstep/type.h>

// Between host doubles and the bit patterns of f16, f32 and f64.
namespace lockstep::ir {

/// Exact, but that a NaN may lose its payload.
double toDouble(Type type, Bits bits);
/// Rounds once, to nearest even.
Bits fromDouble(Type type, double value);

constexpr unsigned mantissaBits(Type type) {
  constexpr unsigned kHalf = 10;
  constexpr unsigned kSingle = 23;
  constexpr unsigned kDouble = 52;
  if (type.element() == kF16) {
    return kHalf;
  }
  return type.element() == kF32 ? kSingle : kDouble;
}

/// Positive infinity, which is also the mask of the exponent.
constexpr Bits infinityBits(Type type) {
  return (Bits{1} << (type.bits() - 1)) - (Bits{1} << mantissaBits(type));
}

constexpr Bits quietNanBits(Type type) {
  return infinityBits(type) | Bits{1} << (mantissaBits(type) - 1);
}

constexpr bool isNanBits(Type type, Bits bits) {
  return (bits & ((Bits{1} << (type.bits() - 1)) - 1)) > infinityBits(type);
}

} // namespace lockstep::ir
