#pragma once

#include "backend/opt/unit.h"

#include <array>
#include <cstdint>
#include <optional>

namespace lockstep::opt {

/// A loop with one way in, and one way back to its header.
struct SimpleLoop {
  Block before;
  Block header;
  Block latch;
};

/// A phi of the header to which each round adds the same, without signed overflow if it is narrow.
struct Induction {
  Value phi;
  Value start;
  Value step;
  Value next;
};

/// `x * y * factor`, where a missing `y` is 1. Narrow values count as sign-extended to 64 bits.
struct Product {
  Value x;
  Value y;
  uint64_t factor = 0;

  bool operator==(const Product &) const = default;
};

/// A pointer that moves by the same distance in each round: `base + terms + moving + offset`.
struct LinearAddress {
  /// All but the offset, and so what neighbouring elements have in common.
  struct Stream {
    Value base;
    /// They are the same in each round. The unused ones have no `x`.
    std::array<Product, 3> terms;
    /// Its `x` is the induction's phi, or its next value.
    Product moving;

    bool operator==(const Stream &) const = default;
  };

  Stream stream;
  uint64_t offset = 0;
  Induction induction;
  /// Whether the loop does more for it than an address mode can.
  bool needsArithmetic = false;
};

std::optional<LinearAddress> linearAddressOf(Unit &unit, const SimpleLoop &loop, Value pointer);

} // namespace lockstep::opt
