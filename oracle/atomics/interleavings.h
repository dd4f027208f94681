#pragma once

#include "oracle/judge/check.h"

#include <cstdint>
#include <expected>

namespace lockstep::oracle {

inline constexpr uint32_t kMaxThreads = 8;

/// Runs every interleaving of the race that starts at `firstCall` in the reference, and adds the
/// instructions run to `steps`. It rejects a data race, a deadlock, and a race that nothing could
/// judge: one with weak orderings or too many interleavings, of which the case claims nothing.
std::expected<RaceAnswer, Rejection> answerRace(const Case &subject, uint32_t firstCall,
                                                const ReferenceLimits &limits, uint64_t &steps);

} // namespace lockstep::oracle
