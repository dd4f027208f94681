#pragma once

#include "backend/opt/counted_loop.h"

#include <optional>
#include <utility>

namespace lockstep::opt {

/// How neighbouring rounds of a counted loop become the lanes of vectors.
struct VectorPlan {
  /// A phi that gathers `term` with an op whose order does not matter.
  struct Reduction {
    Value phi;
    Value next;
    Value term;
    Op ofLanes{};
  };

  unsigned lanes = 0;
  /// Of a whole vector. All the lanes in a loop have one size.
  unsigned bytes = 0;
  /// The loads, stores and computations that work on vectors, in their order.
  ScratchVector<Value> steps;
  /// Every other phi has a constant step.
  ScratchVector<Reduction> reductions;
  /// Pairs of pointers that must be a vector apart, which only the running program knows.
  ScratchVector<std::pair<Value, Value>> checks;
};

/// `phi + offset` in the value's own type, where the phi has a constant step.
struct Series {
  Value phi;
  Bits offset = 0;
  Bits step = 0;
};

std::optional<Series> seriesOf(const ir::Body &body, const CountedLoop &loop, Value value);

/// Nothing if that would be wrong, or no gain.
std::optional<VectorPlan> planVectors(Unit &unit, const CountedLoop &loop);

} // namespace lockstep::opt
