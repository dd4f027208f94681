#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/llvm/llvm_options.h"
#include "oracle/formats/llvm_dialect.h"

#include <string>
#include <vector>

namespace lockstep::oracle {

/// How an engine's optimiser is run by hand.
struct OptCommand {
  std::string program;
  /// Without input and output files.
  std::vector<std::string> flags;
  LlvmDialect dialect;
  /// What builds a `.lir` case.
  LlvmFolder folder = LlvmFolder::None;
};

/// What a finding's folder shows of a fault in the optimiser.
struct OptimizerEvidence {
  /// `before.ll` and, unless `opt` fails on that, `after.ll` and `pair.ll`.
  std::vector<ReproFile> files;
  /// For `repro.sh` under `interpret`, as machine code may hide poison: lines that end it with 1 if
  /// `$OPT` still fails on `before.ll`, or still makes `after.ll` or its false promise.
  std::string steps;
};

/// Runs `opt`.
OptimizerEvidence gatherEvidence(const ReproRequest &request, const OptCommand &opt);

/// The folder's files where the case cannot be made a program, such as one for another target.
std::vector<ReproFile> reproduceWithOptAlone(const ReproRequest &request, const OptCommand &opt,
                                             OptimizerEvidence evidence);

/// What the optimiser is given under `interpret`: the case and its address table.
Result<std::string> textToInterpret(const Case &subject, LlvmDialect dialect,
                                    LlvmFolder folder = LlvmFolder::None);

} // namespace lockstep::oracle
