#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/cli/test_results.h"
#include "fuzz/sources/file_source.h"
#include "fuzz/store/files.h"
#include "fuzz/text/quoting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
      files.push_back({.path = path, .inputs = CaseFile::Inputs::Chosen});
      continue;
    }
    const std::vector<std::filesystem::path> found = LOCKSTEP_TRY(findCaseFiles(path));
    if (found.empty()) {
      return fail(path + ": there is no case in this folder");
    }
    for (const std::filesystem::path &file : found) {
      files.push_back({.path = file.string(), .inputs = CaseFile::Inputs::Chosen});
    }
  }
  return files;
}

/// A line for each engine that was wrong on this known finding, and now gets it right.
std::string formatFixed(const std::vector<TestResult> &results, const EngineSet &engines,
                        const std::vector<KnownCase> &known, oracle::Prober &prober) {
  std::string text;
  for (const TestResult &result : results) {
    const auto isFixed = [&](const KnownCase &each) {
      // A compiler that reads stray memory may pass by luck in a process that it has used.
      return each.lists(engines.infoOf(result.engine)) && readFile(result.name) == each.contents &&
             prober.probe(each.subject, result.engine, {.freshWorker = true}).status ==
                 oracle::Probe::Status::Passed;
    };
    if (result.status == Status::Passed && std::ranges::any_of(known, isFixed)) {
      text +=
          fmt::format("{}: a known finding that now passes on {}\n", result.name, result.engine);
    }
  }
  return text;
}

Result<int> replay(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readJudgingOptions(invocation));
  const EngineSet engines = LOCKSTEP_TRY(EngineSet::create(*invocation.registry, options.engines));
  FileSource source(splitIntoFunctions(LOCKSTEP_TRY(findFiles(invocation))));
  source.readFor(LOCKSTEP_TRY(destinationsOf(*invocation.registry, options.engines)));
  // Each file has a place of its own, so the jobs need no lock and the order is the files'.
  std::vector<std::vector<TestResult>> byFile(*source.size());
  std::vector<std::string> fixedByFile(byFile.size());
  options.observer = [&](const oracle::CheckedCase &checked, const auto &attributions,
                         oracle::Prober &prober) {
    std::vector<TestResult> &results = byFile[checked.position];
    results = resultsOf(source.nameOf(checked.position), checked, attributions, options);
    fixedByFile[checked.position] = formatFixed(results, engines, options.known, prober);
  };
  Summary summary = LOCKSTEP_TRY(runCampaign(*invocation.registry, source, options));

  std::vector<TestResult> results;
  for (std::vector<TestResult> &ofFile : byFile) {
    std::ranges::move(ofFile, std::back_inserter(results));
  }
  if (const std::optional<std::string> path = invocation.value(kJunitOption)) {
    LOCKSTEP_TRY(writeFile(*path, formatJunit("replay", results)));
  }
  const std::string fixed = printable(fmt::format("{}", fmt::join(fixedByFile, "")));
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
