#pragma once

#include <lockstep/type.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>

namespace lockstep::generators {

/// SplitMix64 with our own distributions, as those of the standard library differ between
/// implementations. Never draw twice within the arguments of one call: their order is unspecified.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}
  /// An independent stream for each pair.
  Random(uint64_t seed, uint64_t stream) : state_(scramble(scramble(seed + kIncrement) + stream)) {}

  uint64_t next() {
    state_ += kIncrement;
    return scramble(state_);
  }

  Bits wide() {
    const Bits high = next();
    return high << kWordBits | next();
  }

  /// From 0 to `bound - 1`; `bound` must not be 0.
  uint32_t below(size_t bound) { return static_cast<uint32_t>(Bits{next()} * bound >> kWordBits); }
  /// Both ends included.
  uint32_t between(uint32_t low, uint32_t high) { return low + below(size_t{high} - low + 1); }
  bool oneIn(uint32_t count) { return below(count) == 0; }
  bool percent(uint32_t chance) { return below(kHundred) < chance; }

  template <typename Range> auto pick(const Range &range) {
    return std::begin(range)[below(std::size(range))];
  }
  template <typename T> T pick(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

  template <typename Range> void shuffle(Range &range) {
    for (size_t left = std::size(range); left > 1; --left) {
      std::swap(range[left - 1], range[below(left)]);
    }
  }

private:
  static constexpr uint64_t kIncrement = 0x9e3779b97f4a7c15;
  static constexpr unsigned kWordBits = 64;
  static constexpr uint32_t kHundred = 100;

  static constexpr uint64_t scramble(uint64_t word) {
    // NOLINTBEGIN(*-magic-numbers): the published constants of SplitMix64.
    word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27U)) * 0x94d049bb133111eb;
    return word ^ (word >> 31U);
    // NOLINTEND(*-magic-numbers)
  }

  uint64_t state_;
};

} // namespace lockstep::generators
