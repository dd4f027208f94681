#pragma once

#include <lockstep/type.h>

#include <bit>
#include <cstdint>

// Masks and sizes for bit patterns. There is no arithmetic here: the reference and the folder must
// share none.
namespace lockstep::ir {

using SignedBits = __int128;

constexpr Bits lowMask(unsigned width) {
  return width >= kMaxIntegerBits ? ~Bits{0} : (Bits{1} << width) - 1;
}

constexpr Bits signBit(unsigned width) { return Bits{1} << (width - 1); }

constexpr SignedBits asSigned(Bits bits, unsigned width) {
  const unsigned unused = kMaxIntegerBits - width;
  return static_cast<SignedBits>(bits << unused) >> unused;
}

constexpr uint64_t alignUp(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

/// Also the distance between the elements of an array of `type`.
constexpr uint16_t naturalAlignment(Type type) {
  return static_cast<uint16_t>(std::bit_ceil(type.storeSize()));
}

/// The bytes that a lane takes when lanes are stored one by one, each zero-extended.
constexpr uint32_t unpackedLaneSize(Type type) { return naturalAlignment(type.element()); }

/// The bytes that a value takes in a guard's snapshot: unpacked lanes, padded with zeros to 8.
constexpr uint32_t unpackedSize(Type type) {
  const uint64_t size = uint64_t{unpackedLaneSize(type)} * type.lanes();
  return static_cast<uint32_t>(alignUp(size, sizeof(uint64_t)));
}

} // namespace lockstep::ir
