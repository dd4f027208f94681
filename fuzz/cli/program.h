#pragma once

#include "oracle/engines/registry.h"

namespace lockstep::fuzz {

/// The whole `lockstep` program, with the engines of a registry. Gives the exit status.
int runProgram(int argc, const char *const *argv, const oracle::EngineRegistry &registry);

} // namespace lockstep::fuzz
