#pragma once

#include "oracle/command/driven_module.h"
#include "oracle/command/folders.h"
#include "oracle/command/toolchain.h"
#include "oracle/engine/engine.h"

#include <expected>
#include <memory>

namespace lockstep::oracle {

/// Starts the `run` command on what has been compiled in `work`, and waits for the driver's first
/// line, so that a compiler that runs its own code is still compiling until then.
std::expected<std::unique_ptr<Artifact>, Failure> startDriver(const Toolchain &toolchain,
                                                              const Case &subject,
                                                              DrivenModule driven, WorkFolder work,
                                                              bool fellBack);

} // namespace lockstep::oracle
