#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/command/toolchain.h"

#include <vector>

namespace lockstep::oracle {

/// The case as a program that checks itself, a `repro.sh` that runs the commands of `recipe` on it,
/// and the test that `recipe` exports. `recipe` is the toolchain's own file, or one with other
/// commands for the same tools.
std::vector<ReproFile> reproduceWithCommands(const ReproRequest &request,
                                             const Toolchain &toolchain, const EngineFile &recipe,
                                             const std::string &firstSteps = {});

} // namespace lockstep::oracle
