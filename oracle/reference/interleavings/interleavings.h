#pragma once

#include "oracle/reference/reference.h"

#include <cstdint>
#include <expected>
#include <vector>

namespace lockstep::oracle {

inline constexpr uint32_t kMaxThreads = 8;

/// The reference's answer for the threads of one race.
struct RaceAnswer {
  uint32_t firstCall = 0;
  uint32_t threads = 0;
  /// Those of the interleavings that were run, of which there is at least one, and then any others
  /// that the C++20 memory model allows.
  std::vector<Expectation> outcomes;
  /// Whether every interleaving was run.
  bool exhaustive = false;
  /// Whether no other outcome is right. If not, only the case's claims can tell.
  bool onlyRightOnes = false;
};

/// Runs every interleaving of the race that starts at `firstCall` in the reference, and adds the
/// instructions run to `steps`. It rejects a data race, a deadlock, and a race that nothing could
/// judge: one too large to list the outcomes of, of which the case claims nothing.
std::expected<RaceAnswer, Rejection> answerRace(const Case &subject, uint32_t firstCall,
                                                const ReferenceLimits &limits, uint64_t &steps);

} // namespace lockstep::oracle
