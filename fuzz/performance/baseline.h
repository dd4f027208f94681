#pragma once

#include "fuzz/performance/results.h"

#include <cstddef>
#include <vector>

namespace lockstep::fuzz {

struct BaselineComparison {
  /// Those that both runs timed, at the same size, on the first engine and on another.
  size_t programs = 0;
  std::vector<Slowdown> slowdowns;
};

/// Compares the first engine's times as ratios to each other engine's, so that a faster or busier
/// machine changes nothing.
BaselineComparison compareWithBaseline(const BenchRun &baseline, const BenchRun &run);

/// Those of `later` that `earlier` has too.
std::vector<Slowdown> repeatedSlowdowns(const std::vector<Slowdown> &earlier,
                                        std::vector<Slowdown> later);

} // namespace lockstep::fuzz
