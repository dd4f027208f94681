#pragma once

#include <lockstep/type.h>

#include <algorithm>
#include <bit>

// Which types are legal, and what the others are made of.
namespace lockstep::codegen::legalizer {

inline constexpr unsigned kWordBits = 64;
inline constexpr unsigned kWordBytes = 8;
inline constexpr unsigned kRegisterBits = 128;
inline constexpr unsigned kRegisterBytes = 16;

/// i8, i16, i32, i64, f32, f64 or ptr; of a vector, its lanes.
constexpr bool hasMachineWidth(Type type) {
  const unsigned narrowest = type.isFloat() ? kF32.bits() : kI8.bits();
  return std::has_single_bit(type.bits()) && type.bits() >= narrowest && type.bits() <= kWordBits;
}

/// Void counts as legal.
constexpr bool isLegal(Type type) {
  if (type.isVector()) {
    return hasMachineWidth(type) && type.totalBits() == kRegisterBits;
  }
  return hasMachineWidth(type) || type.bits() <= 1;
}

/// A vector that is exactly one or several legal ones.
constexpr bool fillsRegisters(Type type) {
  return type.isVector() && hasMachineWidth(type) && type.totalBits() % kRegisterBits == 0;
}

constexpr bool isMask(Type type) { return type.isVector() && type.bits() == 1; }

/// The 128-bit vector with the lanes of `type`.
constexpr Type registerOf(Type type) {
  return Type::vector(type.element(), kRegisterBits / type.bits());
}

/// Integers in the shape of `type`.
constexpr Type integersLike(Type type) { return type.withElement(Type::integer(type.bits())); }

/// The integer of 8 to 128 bits that has room for a scalar.
constexpr Type carrierOf(Type type) {
  return Type::integer(std::max(kI8.bits(), std::bit_ceil(type.bits())));
}

constexpr unsigned divideRoundingUp(unsigned size, unsigned unit) {
  return (size + unit - 1) / unit;
}

/// Some values of one type, the least significant first.
struct Parts {
  Type type;
  unsigned count = 1;
};

/// One step towards legal types, for a type that is not legal. An i128 is two words. Any other
/// scalar lies in the low bits of its carrier, whose other bits mean nothing. A vector is whole
/// registers if it can be, and else its lanes.
constexpr Parts partsOf(Type type) {
  if (fillsRegisters(type)) {
    return {registerOf(type), type.totalBits() / kRegisterBits};
  }
  if (type.isVector()) {
    return {type.element(), type.lanes()};
  }
  return type == kI128 ? Parts{kI64, 2} : Parts{carrierOf(type)};
}

} // namespace lockstep::codegen::legalizer
