#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// The immediate of a `br.if` holds a weight for each of its targets. 0 says nothing.
namespace lockstep::ir {

inline constexpr unsigned kWeightBits = 16;

/// Large weights are scaled down together.
constexpr uint32_t packWeights(uint32_t ifTrue, uint32_t ifFalse) {
  const unsigned excess =
      std::max<unsigned>(std::bit_width(ifTrue | ifFalse), kWeightBits) - kWeightBits;
  return (ifTrue >> excess) << kWeightBits | ifFalse >> excess;
}

constexpr std::array<uint32_t, 2> unpackWeights(uint32_t packed) {
  return {packed >> kWeightBits, packed & ((1U << kWeightBits) - 1)};
}

/// Whether the branch seldom goes to its target of that number.
constexpr bool isSeldomTaken(uint32_t packed, size_t target) {
  constexpr uint32_t kSeldom = 16;
  const std::array<uint32_t, 2> weights = unpackWeights(packed);
  return packed != 0 && weights[target] * kSeldom <= weights[0] + weights[1];
}

} // namespace lockstep::ir
