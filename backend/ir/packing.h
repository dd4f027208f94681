#pragma once

#include <lockstep/type.h>

#include <cstdint>
#include <span>
#include <vector>

// A value as it lies in memory: little-endian, with its lanes packed bit by bit.
namespace lockstep::ir {

/// Writes `type.storeSize()` bytes, padded with zero bits.
void packLanes(Type type, std::span<const Bits> lanes, std::span<uint8_t> bytes);

std::vector<Bits> unpackLanes(Type type, std::span<const uint8_t> bytes);

} // namespace lockstep::ir
