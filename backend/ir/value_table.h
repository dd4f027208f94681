#pragma once

#include <lockstep/op.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace lockstep::ir {

constexpr uint64_t mixHash(uint64_t hash, uint64_t word) {
  constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  constexpr unsigned kHalf = 32;
  const uint64_t product = (hash ^ word) * kOddMultiplier;
  return product ^ (product >> kHalf);
}

constexpr uint64_t hashOf(Op op, Type type) {
  uint64_t key = static_cast<uint8_t>(op);
  key = key << kBitsPerByte | static_cast<uint8_t>(type.kind());
  key = key << kBitsPerByte | type.bits();
  key = key << kBitsPerByte | type.lanes();
  return mixHash(0, key);
}

/// An open-addressed set of values whose keys live in the body, so an entry allocates nothing.
class ValueTable {
public:
  /// The entry that `matches`, or else a new one that holds no value and must be filled at once.
  template <typename Matches> Value &entry(uint64_t wideHash, Matches matches) {
    if ((used_ + 1) * 2 > slots_.size()) {
      grow();
    }
    const auto hash = static_cast<uint32_t>(wideHash);
    const size_t mask = slots_.size() - 1;
    size_t index = hash & mask;
    while (slots_[index].value) {
      if (slots_[index].hash == hash && matches(slots_[index].value)) {
        return slots_[index].value;
      }
      index = (index + 1) & mask;
    }
    ++used_;
    slots_[index].hash = hash;
    return slots_[index].value;
  }

private:
  struct Slot {
    uint32_t hash = 0;
    Value value;
  };
  static constexpr size_t kFirstSize = 32;

  void grow() {
    const size_t size = std::max(kFirstSize, slots_.size() * 2);
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(size));
    for (const Slot &slot : old) {
      if (!slot.value) {
        continue;
      }
      size_t index = slot.hash & (size - 1);
      while (slots_[index].value) {
        index = (index + 1) & (size - 1);
      }
      slots_[index] = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t used_ = 0;
};

} // namespace lockstep::ir
