#pragma once

#include "oracle/worker/worker_setup.h"

#include <span>
#include <string>

namespace lockstep::fuzz {

/// How a timed run spares these engines' code generators. None unless all are LLVM with `opt` as
/// their optimiser.
oracle::Scouting scoutingFor(const oracle::EngineRegistry &registry,
                             std::span<const std::string> engines);

} // namespace lockstep::fuzz
