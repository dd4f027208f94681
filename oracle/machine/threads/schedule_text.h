#pragma once

#include "oracle/machine/threads/recorded_run.h"

#include <span>
#include <string>

namespace lockstep::oracle {

/// The instructions that each thread runs, side by side and without the entry wrappers. Then the
/// order in which their accesses take effect, with what they read and write.
std::string formatSchedule(const Module &module, const RaceCode &code,
                           std::span<const Call> threads, const RecordedRun &run);

} // namespace lockstep::oracle
