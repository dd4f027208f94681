#pragma once

#include "oracle/engines/command/command_artifact.h"
#include "oracle/engines/llvm_release/llvm_release.h"

#include <filesystem>

namespace lockstep::oracle {

bool canStepThreads(const Target &target);

/// For the program that a release has compiled and linked. It is loaded when a race first needs it:
/// into this process if it is for the host, and otherwise into an emulator.
RaceLoader raceLoaderFor(std::filesystem::path program, const LlvmRelease &release);

} // namespace lockstep::oracle
