#pragma once

#include "fuzz/performance/results.h"

#include <string>

namespace lockstep::fuzz {

/// A table each for compile time, run time and code size, and then what could not be timed.
std::string formatBenchTables(const BenchRun &run);

/// A line for each of the run's slowdowns.
std::string formatSlowdowns(const BenchRun &run);

} // namespace lockstep::fuzz
