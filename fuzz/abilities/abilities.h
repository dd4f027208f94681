#pragma once

#include "fuzz/abilities/interview.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/worker_setup.h"

#include <lockstep/result.h>

#include <chrono>
#include <map>
#include <string>

namespace lockstep::fuzz {

struct ProbingOptions {
  oracle::WorkerLimits limits;
  Thoroughness thoroughness = Thoroughness::EveryOp;
  /// What is not asked by then is left for a later run.
  std::chrono::steady_clock::time_point end = std::chrono::steady_clock::time_point::max();
};

/// From the user's cache, or else by probing. Engines that are part of Lockstep take the whole IR
/// and are probed only if they can fall back. It starts a worker, and so must come before the
/// program's first thread.
Result<Abilities> abilitiesOf(const oracle::EngineRegistry &registry, const std::string &spec,
                              const ProbingOptions &options);

/// For each entry of `cannot`, as a profile spells it.
std::map<std::string, std::string> reasonsFor(const Abilities &abilities, oracle::Engine &engine);

} // namespace lockstep::fuzz
