#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/llvm/llvm_options.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// The tools that a script uses unless its environment names others.
struct LlvmTools {
  unsigned release = 0;
  /// The folder that holds `opt` and `llc`. If empty, `opt-N` and `llc-N` are found on the path.
  std::string folder;
};

/// For a script's opening comment: "a wrong result".
std::string_view symptomOf(const std::optional<Failure> &failure);

/// What the self-checking program must print, if it can print and every call says.
std::optional<std::string> rightOutput(const Case &subject, const Module &program);

/// `repro.ll`, `repro.sh` and what else the script reads.
std::vector<ReproFile> reproduceWithLlvm(const ReproRequest &request, const LlvmOptions &options,
                                         const LlvmTools &tools);

} // namespace lockstep::oracle
