#pragma once

#include <cstdint>
#include <string>

namespace lockstep {

/// The bit pattern of one scalar or lane. Bits above its width are zero.
using Bits = unsigned __int128;

inline constexpr unsigned kBitsPerByte = 8;
inline constexpr unsigned kMaxIntegerBits = 128;
inline constexpr unsigned kMaxVectorBits = 512;
inline constexpr unsigned kMaxLanes = 64;
inline constexpr unsigned kPointerBits = 64;

/// Void, an integer, a float, a pointer, or a vector of integers or floats.
class Type {
public:
  enum class Kind : uint8_t { Void, Integer, Float, Pointer, Invalid };

  constexpr Type() = default;

  /// These give an invalid type, which the builder refuses, when a size is out of range.
  static constexpr Type integer(unsigned bits) {
    return bits >= 1 && bits <= kMaxIntegerBits ? Type(Kind::Integer, bits, 0) : invalid();
  }
  static constexpr Type floating(unsigned bits) {
    const bool known = bits == kHalfBits || bits == kSingleBits || bits == kDoubleBits;
    return known ? Type(Kind::Float, bits, 0) : invalid();
  }
  static constexpr Type pointer() { return {Kind::Pointer, kPointerBits, 0}; }
  static constexpr Type vector(Type element, unsigned lanes) {
    const bool plain = element.isScalar() && !element.isPointer();
    const bool fits = lanes >= 1 && lanes <= kMaxLanes && lanes * element.bits() <= kMaxVectorBits;
    return plain && fits ? Type(element.kind_, element.bits_, lanes) : invalid();
  }

  constexpr Kind kind() const { return kind_; }
  constexpr bool isValid() const { return kind_ != Kind::Invalid; }
  constexpr bool isVoid() const { return kind_ == Kind::Void; }
  /// True for a type that a value can have.
  constexpr bool isValue() const { return isValid() && !isVoid(); }
  /// `isInteger` and `isFloat` describe the lanes of a vector too.
  constexpr bool isInteger() const { return kind_ == Kind::Integer; }
  constexpr bool isFloat() const { return kind_ == Kind::Float; }
  constexpr bool isPointer() const { return kind_ == Kind::Pointer; }
  constexpr bool isVector() const { return lanes_ != 0; }
  constexpr bool isScalar() const { return isValue() && !isVector(); }

  /// The width of a scalar, or of one lane.
  constexpr unsigned bits() const { return bits_; }
  /// 1 for a scalar.
  constexpr unsigned lanes() const { return isVector() ? lanes_ : 1; }
  constexpr unsigned totalBits() const { return bits() * lanes(); }
  /// The bytes that a load or store touches. Lanes are packed bit by bit, as in LLVM.
  constexpr unsigned storeSize() const { return (totalBits() + kBitsPerByte - 1) / kBitsPerByte; }

  constexpr Type element() const { return {kind_, bits_, 0}; }
  /// `element` with as many lanes as this type has.
  constexpr Type withElement(Type element) const {
    return isVector() ? vector(element, lanes_) : element;
  }

  constexpr bool operator==(const Type &) const = default;

private:
  static constexpr unsigned kHalfBits = 16;
  static constexpr unsigned kSingleBits = 32;
  static constexpr unsigned kDoubleBits = 64;

  constexpr Type(Kind kind, unsigned bits, unsigned lanes)
      : kind_(kind), bits_(static_cast<uint8_t>(bits)), lanes_(static_cast<uint8_t>(lanes)) {}
  static constexpr Type invalid() { return {Kind::Invalid, 0, 0}; }

  Kind kind_ = Kind::Void;
  uint8_t bits_ = 0;
  uint8_t lanes_ = 0;
};

inline constexpr Type kVoid{};
inline constexpr Type kI1 = Type::integer(1);
inline constexpr Type kI8 = Type::integer(8);
inline constexpr Type kI16 = Type::integer(16);
inline constexpr Type kI32 = Type::integer(32);
inline constexpr Type kI64 = Type::integer(64);
inline constexpr Type kI128 = Type::integer(128);
inline constexpr Type kF16 = Type::floating(16);
inline constexpr Type kF32 = Type::floating(32);
inline constexpr Type kF64 = Type::floating(64);
inline constexpr Type kPtr = Type::pointer();

/// As written in `.lir`: `i32`, `f64`, `ptr`, `<4 x i8>`.
std::string toString(Type type);

} // namespace lockstep
