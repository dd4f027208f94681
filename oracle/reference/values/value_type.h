#pragma once

#include <lockstep/type.h>

#include <algorithm>
#include <cstdint>

namespace lockstep::oracle {

enum class Format : uint8_t {
  // clang-format off
  Void, Integer, Pointer, Half, BFloat, Single, Double, Extended, Quad,
  // clang-format on
};

/// An integer that is wider lies in several `Lane`s, the least significant limb first.
inline constexpr unsigned kLimbBits = 128;

/// The reference's own types: scalars and vectors of any width, and every float format. Decoders
/// take aggregates apart.
class ValueType {
public:
  constexpr ValueType() = default;
  // NOLINTNEXTLINE(*-explicit-constructor): each type of the backend is one of these.
  constexpr ValueType(Type type)
      : format_(formatOf(type)), isVector_(type.isVector()),
        lanes_(static_cast<uint16_t>(type.lanes())), bits_(type.bits()) {}
  constexpr ValueType(Format format, unsigned bits) : format_(format), bits_(bits) {}

  static constexpr ValueType integer(unsigned bits) { return {Format::Integer, bits}; }

  constexpr Format format() const { return format_; }
  constexpr bool isVoid() const { return format_ == Format::Void; }
  /// These three describe the elements of a vector too.
  constexpr bool isInteger() const { return format_ == Format::Integer; }
  constexpr bool isPointer() const { return format_ == Format::Pointer; }
  constexpr bool isFloat() const { return format_ >= Format::Half; }
  constexpr bool isVector() const { return isVector_; }
  constexpr bool isScalar() const { return !isVoid() && !isVector_; }
  constexpr bool isWide() const { return bits_ > kLimbBits; }

  /// Of one element.
  constexpr unsigned bits() const { return bits_; }
  constexpr unsigned lanes() const { return lanes_; }
  constexpr unsigned totalBits() const { return bits_ * lanes_; }
  constexpr unsigned storeSize() const { return (totalBits() + kBitsPerByte - 1) / kBitsPerByte; }

  constexpr unsigned limbs() const { return (bits_ + kLimbBits - 1) / kLimbBits; }
  /// How many `Lane`s hold a value.
  constexpr unsigned size() const { return limbs() * lanes_; }
  /// The type of what the `Lane` at `index` holds.
  constexpr ValueType piece(unsigned index) const {
    return isWide() ? integer(std::min(kLimbBits, bits_ - index % limbs() * kLimbBits)) : element();
  }

  constexpr ValueType element() const { return {format_, bits_}; }
  constexpr ValueType withLanes(unsigned count) const {
    ValueType vector = *this;
    vector.isVector_ = true;
    vector.lanes_ = static_cast<uint16_t>(count);
    return vector;
  }
  /// `other` with as many lanes as this type has.
  constexpr ValueType withElement(ValueType other) const {
    return isVector_ ? other.withLanes(lanes_) : other;
  }

  constexpr bool operator==(const ValueType &) const = default;

private:
  static constexpr Format formatOf(Type type) {
    if (type.isFloat()) {
      if (type.element() == kF16) {
        return Format::Half;
      }
      return type.element() == kF32 ? Format::Single : Format::Double;
    }
    if (type.isInteger()) {
      return Format::Integer;
    }
    return type.isPointer() ? Format::Pointer : Format::Void;
  }

  Format format_ = Format::Void;
  bool isVector_ = false;
  uint16_t lanes_ = 1;
  uint32_t bits_ = 0;
};

} // namespace lockstep::oracle
