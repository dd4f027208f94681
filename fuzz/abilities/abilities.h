#pragma once

#include "fuzz/abilities/interview.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/worker_setup.h"

#include <lockstep/result.h>

#include <string>

namespace lockstep::fuzz {

/// From the user's cache, or else by probing. Engines that are part of Lockstep take the whole IR
/// and are not probed. It starts a worker, and so must come before the program's first thread.
Result<Abilities> abilitiesOf(const oracle::EngineRegistry &registry, const std::string &spec,
                              const oracle::WorkerLimits &limits,
                              Thoroughness thoroughness = Thoroughness::EveryOp);

} // namespace lockstep::fuzz
