#pragma once

#include "oracle/engine/machine_code.h"

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// Running stops at whichever comes first, but not before one round is done.
struct RoundBudget {
  uint32_t rounds = 0;
  std::chrono::microseconds time{};
  /// How long a thread spins for the others before it yields its core. On a busy machine they only
  /// meet if that is about a time slice.
  uint32_t spins = 0;
};

struct Tally {
  Outcome outcome;
  uint32_t rounds = 0;
};

/// Runs a race again and again on threads of the operating system, and counts its outcomes.
std::vector<Tally> runOnRealThreads(MachineCode &artifact, std::span<const Call> threads,
                                    const RoundBudget &budget);

/// Those that this process may run on.
unsigned availableCores();

} // namespace lockstep::oracle
