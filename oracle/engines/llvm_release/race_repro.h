#pragma once

#include "oracle/engines/llvm_release/llvm_release.h"
#include "oracle/formats/llvm_dialect.h"

#include <vector>

namespace lockstep::oracle {

/// The threads' module, and a `repro.sh` that prints their assembly.
std::vector<ReproFile> reproduceRace(const ReproRequest &request, const LlvmRelease &release,
                                     LlvmDialect dialect);

} // namespace lockstep::oracle
