#pragma once

#include "oracle/engine/machine_code.h"
#include "oracle/judge/check.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string>

namespace lockstep::oracle {

struct RaceVerdict {
  /// It names no engine.
  std::optional<Disagreement> disagreement;
  /// Empty, or why not every schedule of the machine code could be tried.
  std::string incomplete;
  /// For a race that makes claims.
  std::string histogram;
};

/// Tries every schedule of the machine code, if the reference could. Then, if the race makes claims
/// or is the first of its case, runs it on real threads.
RaceVerdict checkRace(const Case &subject, const RaceAnswer &answer, MachineCode &artifact,
                      llvm::function_ref<void()> onProgress);

/// A claim that one of the reference's interleavings contradicts.
std::optional<Disagreement> checkClaims(const Case &subject, const RaceAnswer &answer);

} // namespace lockstep::oracle
