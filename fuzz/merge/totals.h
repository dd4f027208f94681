#pragma once

#include "fuzz/merge/stored.h"
#include "fuzz/store/summary.h"

#include <string>
#include <vector>

namespace lockstep::fuzz {

/// A run's place on the common clock, which stands still while no run is going.
struct PlacedRun {
  const StoredRun *run = nullptr;
  double start = 0;
};

/// What stored runs and findings come to. It is always worked out from them afresh and never
/// stored, so nothing can be counted twice.
struct Totals {
  /// A row for each bug. Its times are on the common clock.
  Summary summary;
  Coverage coverage;
  /// By start.
  std::vector<PlacedRun> runs;
  /// What is missing from the figures, a line each: dead runs, absent shards, damaged files.
  std::vector<std::string> gaps;
  /// The last of the gaps, which make the whole a failure: damage, and runs that exited with 2.
  std::vector<std::string> errors;
};

/// The result points into `stored`.
Totals totalsOf(const Stored &stored);

/// The cases that all runs had done by a time on the common clock.
double programsBy(const Totals &totals, double seconds);

} // namespace lockstep::fuzz
