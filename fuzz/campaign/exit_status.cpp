#include "fuzz/campaign/exit_status.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {

bool Policy::failsOn(std::string_view engine) const {
  const auto isPartOfIt = [&](const std::string &wanted) {
    return engine == wanted || engine.starts_with(wanted + "+") || engine.ends_with("+" + wanted);
  };
  return failOn.empty() || engine == oracle::kReferenceName ||
         std::ranges::any_of(failOn, isPartOfIt);
}

std::vector<std::string> shortfallsOf(const Summary &summary, const Policy &policy) {
  if (!policy.openEnded && summary.notRun + summary.unfinished != 0) {
    return {"stopped before every case was judged"};
  }
  if (summary.interrupted) {
    return {};
  }
  const auto ranNothing = [](const EngineTally &tally) { return tally.ran == 0; };
  // With more shards than programs, some have nothing to do.
  const bool hadWork = summary.programs != 0 || policy.openEnded;
  if (!hadWork || !(policy.enginesNamed || std::ranges::all_of(summary.engines, ranNothing))) {
    return {};
  }
  std::vector<std::string> lines;
  for (const EngineTally &tally : summary.engines) {
    if (ranNothing(tally)) {
      const std::string why = tally.reasons.empty() ? "" : ": " + tally.reasons.begin()->first;
      lines.push_back(fmt::format("engine '{}' could run nothing{}", tally.spec, why));
    }
  }
  return lines;
}

int exitStatusOf(const Summary &summary, const Policy &policy) {
  if (!summary.errors.empty()) {
    return kExitError;
  }
  const auto failsRun = [&](const FindingRow &row) {
    return !row.known && (!row.flaky || policy.strict) && policy.failsOn(row.engine);
  };
  if (std::ranges::any_of(summary.findings, failsRun)) {
    return kExitFinding;
  }
  return shortfallsOf(summary, policy).empty() ? kExitClean : kExitError;
}

} // namespace lockstep::fuzz
