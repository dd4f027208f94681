#pragma once

#include "oracle/command/toolchain.h"
#include "oracle/engine/engine.h"

#include <span>
#include <vector>

namespace lockstep::oracle {

/// The case as a program that checks itself, a `repro.sh` that gives it to `compile` and to the
/// toolchain's other commands, and the test that the engine file exports.
std::vector<ReproFile> reproduceWithCommands(const ReproRequest &request,
                                             const Toolchain &toolchain,
                                             std::span<const Command> compile);

} // namespace lockstep::oracle
