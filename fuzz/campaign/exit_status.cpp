#include "fuzz/campaign/exit_status.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

/// An engine must get through one in so many of the cases that were made for it.
constexpr uint64_t kCasesForEachChecked = 10;

bool hasFailed(const Summary &summary, const Policy &policy) {
  uint64_t tolerated = 0;
  for (const auto *tallies : {&summary.engines, &summary.pairs}) {
    for (const EngineTally &tally : *tallies) {
      tolerated += policy.failsOn(tally.spec) ? 0 : tally.unfinished;
    }
  }
  return hasFailingFinding(summary, policy) || summary.unfinished > tolerated ||
         summary.regressions != 0;
}

/// Empty if the engine did its share.
std::string shortfallOf(const EngineTally &tally, const Policy &policy) {
  const auto commonest =
      std::ranges::max_element(tally.reasons, {}, [](const auto &reason) { return reason.second; });
  const std::string why = tally.reasons.empty() ? "" : ": " + commonest->first;
  const uint64_t given = tally.ran + tally.unsupported;
  if (tally.ran == 0 && given != 0) {
    return fmt::format("engine '{}' could run nothing{}", tally.spec, why);
  }
  const uint64_t checked = tally.ran - tally.died;
  if (!policy.casesSuitEngines || checked * kCasesForEachChecked >= given) {
    return {};
  }
  return fmt::format("engine '{}' got through only {} of {} cases: it crashed or hung on {}, and "
                     "refused {}{}",
                     tally.spec, checked, given, tally.died, tally.unsupported, why);
}

/// Empty if some mutant got to the code under test.
std::string shortfallOfMutants(const Summary &summary) {
  if (summary.mutants == 0) {
    return "the run ended before any mutant was checked";
  }
  if (summary.mutantsSifted == summary.mutants && summary.mutantsChanged == 0) {
    return fmt::format("the passes under test changed none of {} mutants, or changed them as the "
                       "base does, so nothing was checked: give a test that reaches the patch",
                       summary.mutants);
  }
  const auto isAsBase = [](const EngineTally &tally) {
    return tally.compared != 0 && tally.differed == 0;
  };
  return std::ranges::all_of(summary.engines, isAsBase)
             ? "no mutant's code differs from the base engine's, so nothing was checked"
             : "";
}

std::vector<std::string> shortfallsOf(const Summary &summary, const Policy &policy) {
  if (!policy.openEnded && summary.notRun != 0) {
    return {"stopped before every case was judged"};
  }
  const bool nothingRan =
      std::ranges::all_of(summary.engines, [](const EngineTally &tally) { return tally.ran == 0; });
  std::vector<std::string> lines;
  for (const EngineTally &tally : summary.engines) {
    const bool isNamed = policy.enginesNamed || std::ranges::count(policy.failOn, tally.spec) != 0;
    if (std::string line = shortfallOf(tally, policy);
        !line.empty() && (isNamed || nothingRan || tally.died != 0)) {
      lines.push_back(std::move(line));
    }
  }
  if (policy.needsMutants && summary.programs != 0) {
    if (std::string line = shortfallOfMutants(summary); !line.empty()) {
      lines.push_back(std::move(line));
    }
  }
  // With more shards than programs, some have nothing to do.
  if (lines.empty() && nothingRan && (summary.programs != 0 || policy.openEnded)) {
    return {summary.programs == 0 ? "the run ended before any case was checked"
                                  : "every case was discarded, so nothing was checked"};
  }
  return lines;
}

} // namespace

bool Policy::failsOn(std::string_view engine) const {
  const auto isPartOfIt = [&](const std::string &wanted) {
    return engine == wanted || engine.starts_with(wanted + "+") || engine.ends_with("+" + wanted);
  };
  return failOn.empty() || engine == oracle::kReferenceName ||
         std::ranges::any_of(failOn, isPartOfIt);
}

bool hasFailingFinding(const Summary &summary, const Policy &policy) {
  const auto failsRun = [&](const FindingRow &row) {
    const bool counts = !row.flaky || policy.strict || row.count >= kFlakySightingsThatFail;
    return !row.known && counts &&
           std::ranges::any_of(row.engines(),
                               [&](const std::string &engine) { return policy.failsOn(engine); });
  };
  return std::ranges::any_of(summary.findings, failsRun);
}

Judgement judgeRun(const Summary &summary, const Policy &policy) {
  if (!summary.errors.empty()) {
    return {kExitError};
  }
  if (hasFailed(summary, policy)) {
    return {kExitFinding};
  }
  std::vector<std::string> shortfalls = shortfallsOf(summary, policy);
  return {shortfalls.empty() ? kExitClean : kExitError, std::move(shortfalls)};
}

} // namespace lockstep::fuzz
