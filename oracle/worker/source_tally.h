#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::oracle {

struct SkippedFunction {
  std::string name;
  std::string reason;
};

/// What a source counted as it made one case.
struct SourceTally {
  /// Of a user's file: the functions that have calls, and those for which none was found.
  uint32_t functions = 0;
  std::vector<SkippedFunction> skipped;
  /// The mutants that were made, those of them that the passes under test were run on beforehand,
  /// and those of these that they changed. The other sifted ones are left out of the case.
  uint32_t mutants = 0;
  uint32_t sifted = 0;
  uint32_t changed = 0;
  /// What making the case cost. The worker fills it in.
  double cpuSeconds = 0;
};

} // namespace lockstep::oracle
