#include "backend/ir/try.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/engine_set.h"
#include "fuzz/campaign/sources.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/cli/case_text.h"
#include "fuzz/cli/junit.h"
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

/// Whether a disagreement fails the test, and the word for what it is.
std::pair<bool, std::string_view> weigh(const Attribution &attribution, const Policy &policy) {
  const bool counts = policy.failsOn(attribution.disagreement.engine);
  switch (attribution.status) {
  case Attribution::Status::New:
    return {counts, "new"};
  case Attribution::Status::Known:
    return {false, "known"};
  case Attribution::Status::Flaky:
    return {counts && policy.strict, "flaky"};
  case Attribution::Status::Excused:
    return {false, "wrong in the base engine too"};
  case Attribution::Status::Unfinished:
    return {false, "interrupted"};
  }
  return {};
}

std::vector<TestResult> resultsOf(const std::string &name, const oracle::CheckedCase &checked,
                                  const std::vector<Attribution> &attributions,
                                  const CampaignOptions &options) {
  if (checked.error) {
    return {{std::string(oracle::kReferenceName), name, Status::Error,
             describeAt(name, *checked.error)}};
  }
  std::vector<TestResult> results;
  for (size_t index = 0; index < std::min(options.engines.size(), checked.verdict.engines.size());
       ++index) {
    const oracle::EngineVerdict &verdict = checked.verdict.engines[index];
    TestResult &result = results.emplace_back(options.engines[index], name);
    result.seconds = verdict.cpuSeconds;
    if (verdict.unsupported) {
      result.status = Status::Skipped;
      result.message = "unsupported: " + *verdict.unsupported;
    }
  }
  for (const Attribution &attribution : attributions) {
    const oracle::Disagreement &disagreement = attribution.disagreement;
    const auto found = std::ranges::find(results, disagreement.engine, &TestResult::engine);
    TestResult &result =
        found != results.end() ? *found : results.emplace_back(disagreement.engine, name);
    if (result.status != Status::Failed) {
      const auto [fails, word] = weigh(attribution, options.policy);
      result.status = fails ? Status::Failed : Status::Skipped;
      result.message = fmt::format("{} ({})", oracle::nameOf(disagreement.kind), word);
    }
    result.details += formatDisagreement(disagreement, failingCallIn(checked.text, disagreement));
  }
  return results;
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

std::string formatFailures(const std::vector<TestResult> &results) {
  std::string text;
  for (const TestResult &result : results) {
    if (result.status == Status::Failed) {
      text += fmt::format("{}: {}: {}", result.name, result.engine, result.details);
    } else if (result.status == Status::Skipped) {
      text += fmt::format("{}: {}: {}\n", result.name, result.engine, result.message);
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
