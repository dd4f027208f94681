#pragma once

#include "fuzz/abilities/interview.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/worker_setup.h"

#include <lockstep/result.h>

#include <map>
#include <string>
#include <vector>

// A compiler that leaves junk above a narrow integer in a wrapper would fail on every case that
// passes or returns that type, whatever its ops.
namespace lockstep::fuzz {

struct WrapperFault {
  Type type;
  bool isInResult = false;
  /// Does what the wrapper does, and so fails even when wrappers are spared.
  FailedProbe witness;
};

/// By engine.
using WrapperFaults = std::map<std::string, std::vector<WrapperFault>>;

/// None unless an engine file describes the engine. It may start a worker, as `abilitiesOf` does.
Result<std::vector<WrapperFault>> wrapperFaultsOf(const oracle::EngineRegistry &registry,
                                                  const std::string &spec,
                                                  const oracle::WorkerLimits &limits);

/// Its engines, and their variants, get no junk where it would meet one of these faults.
oracle::EngineRegistry avoiding(const oracle::EngineRegistry &registry,
                                const WrapperFaults &faults);

} // namespace lockstep::fuzz
