#pragma once

#include "fuzz/sources/file_source.h"

#include <vector>

namespace lockstep::fuzz {

/// Those of `corpus/bench/`, named without folder or extension, and then `straight` and `branchy`:
/// functions of about 5,000 instructions, which are the same in every run.
std::vector<CaseFile> builtInBenchPrograms();

} // namespace lockstep::fuzz
