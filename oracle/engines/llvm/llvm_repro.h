#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/llvm/llvm_options.h"

#include <string>
#include <vector>

namespace lockstep::oracle {

/// The tools that a script uses unless its environment names others.
struct LlvmTools {
  unsigned release = 0;
  /// The folder that holds `opt` and `llc`. If empty, `opt-N` and `llc-N` are found on the path.
  std::string folder;
};

/// `repro.ll`, `repro.sh` and what else the script reads.
std::vector<ReproFile> reproduceWithLlvm(const ReproRequest &request, const LlvmOptions &options,
                                         const LlvmTools &tools);

} // namespace lockstep::oracle
