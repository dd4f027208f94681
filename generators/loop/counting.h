#pragma once

#include "generators/kernel/kernel.h"

#include <cstdint>
#include <functional>
#include <optional>

namespace lockstep::generators::loop {

/// What a counting has to keep to.
struct Trips {
  /// A loop may make two more, as its test may come late.
  uint32_t most = 0;
  /// Whether the first trip is made without a test.
  bool firstIsUntested = false;
  /// Whether a compiler must be able to tell the number of trips in advance.
  bool isRegular = false;
  /// If not 0, the number that would suit the body best.
  uint32_t wished = 0;
  /// The position in the loop around this one, which makes a triangle as the count.
  std::optional<Index> outer;
};

/// `for (counter = start; goesOn(counter); counter = next(counter))`, which always ends.
struct Counting {
  Value start;
  std::function<Value(Value counter)> next;
  std::function<Value(Value counter)> goesOn;
  /// If the counter makes a good index: its bounds, the first value that fails the test included.
  std::optional<Index> bounds;
  /// If the loop counts to a number: that number.
  std::optional<Index> count;
  /// If the counter points to elements that may be written: their type.
  Type pointee;
  /// Whether the number of trips is what the loop is for, so that it needs no body.
  bool isSearch = false;
};

Counting drawCounting(Kernel &kernel, const Trips &trips);

} // namespace lockstep::generators::loop
