#pragma once

#include "fuzz/refine/pairs.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace lockstep::fuzz {

/// What the search has found of one pair so far.
struct PairState {
  uint32_t rounds = 0;
  /// Calls for which the source is defined: those on which the target was judged, and those on
  /// which it could not be.
  uint64_t compared = 0;
  uint64_t open = 0;
  /// Why calls were not compared.
  std::string reason;
  /// Whether every input has had its turn.
  bool hasTriedAll = false;
  /// The inputs, and each value on both sides.
  std::optional<std::string> counterexample;

  /// Whether more rounds would tell nothing new.
  bool isSettled() const;
};

/// Chooses more inputs and judges the target on them, until `isTimeUp` says so.
Result<void> searchFurther(const RewritePair &pair, PairState &state,
                           const std::function<bool()> &isTimeUp);

/// Whether nothing but its arguments decides what a call of either side does.
bool dependsOnArgumentsAlone(const RewritePair &pair);

} // namespace lockstep::fuzz
