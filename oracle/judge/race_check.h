#pragma once

#include "oracle/judge/check.h"
#include "oracle/machine/threads/processor.h"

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
/// or is the first of its case, runs it on real threads where the host can.
RaceVerdict checkRace(const Case &subject, const RaceAnswer &answer, RaceCode &code,
                      const Target &target, llvm::function_ref<void()> onProgress);

/// A claim that the reference's outcomes contradict.
std::optional<Disagreement> checkClaims(const Case &subject, const RaceAnswer &answer);

} // namespace lockstep::oracle
