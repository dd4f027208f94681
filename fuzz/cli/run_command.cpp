#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/sources/file_source.h"
#include "fuzz/text/case_text.h"
#include "fuzz/text/quoting.h"

#include <fmt/format.h>

namespace lockstep::fuzz {
namespace {

std::string formatFailures(const oracle::CheckedCase &checked,
                           const std::vector<oracle::Disagreement> &disagreements) {
  std::string text;
  for (const oracle::Disagreement &disagreement : disagreements) {
    text +=
        fmt::format("{}: {}", disagreement.engine,
                    formatDisagreement(disagreement, failingCallIn(checked.text, disagreement)));
  }
  return text;
}

std::string formatSkipped(const oracle::CheckedCase &checked) {
  std::string text;
  for (const auto &[name, reason] : checked.tally.skipped) {
    text += fmt::format("@{}: skipped: {}\n", name, reason);
  }
  return text;
}

std::string formatVerdicts(const oracle::CheckedCase &checked, const Summary &summary) {
  std::vector<EngineTally> engines = summary.engines;
  engines.insert(engines.end(), summary.pairs.begin(), summary.pairs.end());
  std::string text = formatFailures(checked, checked.verdict.reference);
  for (size_t index = 0; index < checked.verdict.engines.size(); ++index) {
    const oracle::EngineVerdict &verdict = checked.verdict.engines[index];
    const std::string &spec = engines[index].spec;
    if (verdict.unsupported) {
      text += fmt::format("{}: unsupported: {}\n", spec, *verdict.unsupported);
    } else if (verdict.disagreements.empty()) {
      text +=
          fmt::format("{}: ok{}\n", spec, verdict.fellBack.empty() ? "" : ", after falling back");
    }
    text += formatFailures(checked, verdict.disagreements) + verdict.histogram;
  }
  return text;
}

Result<int> run(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readCommonOptions(invocation));
  options.reduces = false;
  FileSource source(splitIntoFunctions({{.path = *invocation.value(kCaseOption),
                                         .inputs = CaseFile::Inputs::Chosen}}),
                    formatTranscript);
  source.readFor(LOCKSTEP_TRY(destinationsOf(*invocation.registry, options.engines)));
  // Each has a place of its own, so the jobs need no lock.
  std::vector<oracle::CheckedCase> cases(*source.size());
  options.observer = [&](const oracle::CheckedCase &done, const auto &, auto &) {
    cases[done.position] = done;
  };
  const Summary summary = LOCKSTEP_TRY(runCampaign(*invocation.registry, source, options));

  std::string text;
  for (const oracle::CheckedCase &checked : cases) {
    text += checked.note + formatSkipped(checked) + formatVerdicts(checked, summary);
  }
  if (cases.size() > 1 || summary.functionsSkipped != 0) {
    text += countFunctions(summary);
  }
  text = printable(text) + (summary.findings.empty() ? "" : formatFindings(summary));
  return concludeRun(invocation, summary, options.policy, text);
}

} // namespace

Command runCommand() {
  return {"run", "Run one case, or each function of a file, and show each engine's verdict",
          "lockstep run gcd.ll -e native -e llvm:O3",
          withCommonOptions({kCaseOption, kEngineOption}), run};
}

} // namespace lockstep::fuzz
