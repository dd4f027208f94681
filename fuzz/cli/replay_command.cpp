#include "backend/ir/try.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/engine_set.h"
#include "fuzz/campaign/sources.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/cli/test_results.h"
#include "fuzz/finding/files.h"
#include "fuzz/finding/quoting.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

namespace lockstep::fuzz {
namespace {

using Status = TestResult::Status;

constexpr Option kPathsOption{"PATH", "", "Cases, or folders of them",
                              Option::Use::RepeatedAndRequired};

Result<std::vector<CaseFile>> findFiles(const Invocation &invocation) {
  std::vector<CaseFile> files;
  for (const std::string &path : invocation.values(kPathsOption)) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      files.push_back({path});
      continue;
    }
    const std::vector<std::filesystem::path> found = LOCKSTEP_TRY(findCaseFiles(path));
    if (found.empty()) {
      return fail(path + ": there is no case in this folder");
    }
    for (const std::filesystem::path &file : found) {
      files.push_back({file.string()});
    }
  }
  return files;
}

/// A line for each known finding that an engine which was wrong on it now gets right.
std::string formatFixed(const std::vector<TestResult> &results, const EngineSet &engines,
                        const std::vector<KnownCase> &known) {
  std::string text;
  for (const TestResult &result : results) {
    if (result.status != Status::Passed) {
      continue;
    }
    const auto wasWrong = [&](const KnownCase &each) {
      return each.lists(engines.infoOf(result.engine)) && readFile(result.name) == each.contents;
    };
    if (std::ranges::any_of(known, wasWrong)) {
      text +=
          fmt::format("{}: a known finding that now passes on {}\n", result.name, result.engine);
    }
  }
  return text;
}

Result<int> replay(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readJudgingOptions(invocation));
  const EngineSet engines = LOCKSTEP_TRY(EngineSet::create(*invocation.registry, options.engines));
  const FileSource source(LOCKSTEP_TRY(findFiles(invocation)));
  // Each file has a place of its own, so the jobs need no lock and the order is the files'.
  std::vector<std::vector<TestResult>> byFile(*source.size());
  options.observer = [&](const oracle::CheckedCase &checked, const auto &attributions, auto &) {
    byFile[checked.position] =
        resultsOf(source.nameOf(checked.position), checked, attributions, options);
  };
  Summary summary = LOCKSTEP_TRY(runCampaign(*invocation.registry, source, options));

  std::vector<TestResult> results;
  for (std::vector<TestResult> &ofFile : byFile) {
    std::ranges::move(ofFile, std::back_inserter(results));
  }
  if (const std::optional<std::string> path = invocation.value(kJunitOption)) {
    LOCKSTEP_TRY(writeFile(*path, formatJunit("replay", results)));
  }
  const std::string fixed = printable(formatFixed(results, engines, options.known));
  if (invocation.has(kJsonOption)) {
    std::cerr << fixed;
  }
  const bool ranNothing = summary.programs == 0 && !summary.errors.empty();
  return concludeRun(
      invocation, summary, options.policy,
      ranNothing ? "" : printable(formatFailures(results)) + fixed + formatSummary(summary));
}

} // namespace

Command replayCommand() {
  return {"replay", "Run stored cases as tests", "lockstep replay corpus --junit results.xml",
          withJudgingOptions({kPathsOption, kEngineOption, kJobsOption, kJunitOption}), replay};
}

} // namespace lockstep::fuzz
