#pragma once

#include <lockstep/op.h>
#include <lockstep/type.h>

#include <cstdint>

namespace lockstep::generators {

/// The values that an argument is given. It lets a shift or a division take the argument bare, and
/// still be defined for most inputs.
struct Domain {
  enum class Kind : uint8_t { Any, Below, Count, NonZero };

  Kind kind = Kind::Any;
  /// For `Below`: the values are the multiples of `step` under `bound`. A `Count` is under it too,
  /// and often near a power of two.
  uint32_t bound = 0;
  uint32_t step = 1;
  /// If not 0, only so many low bits are restricted, as the function drops the others.
  unsigned lowBits = 0;
  /// The restriction holds for the argument plus this, as the function adds it.
  uint64_t addend = 0;
  /// For a pointer: its values are offsets into this global.
  GlobalId base;

  static Domain below(uint32_t bound) { return {.kind = Kind::Below, .bound = bound}; }
  /// Both ends included.
  static Domain countBetween(int64_t low, int64_t high) {
    return {.kind = Kind::Count,
            .bound = static_cast<uint32_t>(high - low + 1),
            .addend = static_cast<uint64_t>(-low)};
  }
  static Domain nonZero() { return {.kind = Kind::NonZero}; }
  static Domain pointerInto(GlobalId base, uint32_t bound, uint32_t step) {
    return {.kind = Kind::Below, .bound = bound, .step = step, .base = base};
  }

  /// `bits` if it is in the domain, and otherwise a value that is.
  Bits fit(Type type, Bits bits) const;
  bool operator==(const Domain &) const = default;
};

} // namespace lockstep::generators
