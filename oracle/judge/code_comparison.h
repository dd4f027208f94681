#pragma once

#include "oracle/engine/assembly_writer.h"
#include "oracle/formats/harness/driven_module.h"

#include <expected>
#include <set>
#include <vector>

namespace lockstep::oracle {

/// For each case, the functions that it calls of which `base` makes other code.
std::expected<std::vector<std::set<FunctionId>>, Failure>
functionsThatDiffer(AssemblyWriter &patched, AssemblyWriter &base, Bundle cases, double cpuSeconds);

} // namespace lockstep::oracle
