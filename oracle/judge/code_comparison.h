#pragma once

#include "oracle/engine/assembly_writer.h"
#include "oracle/engine/watchable.h"
#include "oracle/formats/harness/driven_module.h"

#include <expected>
#include <set>
#include <vector>

namespace lockstep::oracle {

/// For each case, the functions that it calls of which `base` makes other code. `watcher` is that
/// of `patched`, or null.
std::expected<std::vector<std::set<FunctionId>>, Failure>
functionsThatDiffer(AssemblyWriter &patched, AssemblyWriter &base, Bundle cases, double cpuSeconds,
                    ToolWatcher *watcher);

} // namespace lockstep::oracle
