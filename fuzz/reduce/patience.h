#pragma once

#include "backend/ir/body.h"
#include "oracle/judge/check.h"

#include <lockstep/module.h>

#include <cstdint>

namespace lockstep::fuzz {

constexpr bool isHang(oracle::FindingKind kind) {
  return kind == oracle::FindingKind::CompilerHang || kind == oracle::FindingKind::RunHang;
}

/// Whether the compiler finished, and made code that is wrong.
constexpr bool isMiscompilation(oracle::FindingKind kind) {
  return kind == oracle::FindingKind::WrongCode || kind == oracle::FindingKind::RunCrash ||
         kind == oracle::FindingKind::RunHang;
}

/// CPU seconds after which a variation of a failing case counts as hanging. `steps` is what the
/// reference takes for it. Every probe that keeps a hang waits this long, so for those it is short.
inline double patienceFor(oracle::FindingKind kind, const oracle::Case &subject, uint64_t steps) {
  constexpr double kSecondsForHang = 0.15;
  constexpr double kSecondsOtherwise = 2;
  constexpr double kSecondsPerInstruction = 5e-4;
  constexpr double kSecondsPerStep = 2e-8;
  return (isHang(kind) ? kSecondsForHang : kSecondsOtherwise) +
         kSecondsPerInstruction * instructionCount(subject) +
         kSecondsPerStep * static_cast<double>(steps);
}

/// For variations of a case that took the reference `steps`. An edit often makes a loop endless,
/// and that must be cheap to find out.
constexpr oracle::ReferenceLimits limitsAfter(uint64_t steps) {
  constexpr uint64_t kSlack = 2000;
  return {.steps = 2 * steps + kSlack};
}

} // namespace lockstep::fuzz
