#pragma once

#include "oracle/reference/interleavings/thread_runner.h"

#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

struct WeakOutcomes {
  std::vector<Expectation> outcomes;
  /// If not empty, what the threads do that keeps their outcomes from being listed.
  std::string obstacle;
};

/// All the outcomes that the C++20 memory model allows. It rejects threads that under some allowed
/// execution have a data race, do something undefined or never end.
Accepted<WeakOutcomes> listWeakOutcomes(ThreadRunner &runner, std::span<const Call> threads);

} // namespace lockstep::oracle
