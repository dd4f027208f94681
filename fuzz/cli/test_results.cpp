#include "fuzz/cli/test_results.h"

#include "fuzz/store/files.h"
#include "fuzz/text/case_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::fuzz {
namespace {

using Status = TestResult::Status;

} // namespace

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
    return {counts, "not reduced"};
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
  if (checked.discarded && !checked.tally.skipped.empty()) {
    return {{std::string(oracle::kReferenceName), name, Status::Skipped,
             checked.tally.skipped.front().reason}};
  }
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

} // namespace lockstep::fuzz
