#include "backend/ir/try.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/sources/sources.h"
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
      text += fmt::format("{}: ok{}\n", spec, verdict.fellBack ? ", after falling back" : "");
    }
    text += formatFailures(checked, verdict.disagreements) + verdict.histogram;
  }
  return text;
}

Result<int> run(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readCommonOptions(invocation));
  options.reduces = false;
  oracle::CheckedCase checked;
  options.observer = [&](const oracle::CheckedCase &done, const auto &, auto &) { checked = done; };

  const FileSource source({{*invocation.value(kCaseOption)}}, formatTranscript);
  const Summary summary = LOCKSTEP_TRY(runCampaign(*invocation.registry, source, options));
  const std::string text = printable(checked.note + formatVerdicts(checked, summary)) +
                           (summary.findings.empty() ? "" : formatFindings(summary));
  return concludeRun(invocation, summary, options.policy, text);
}

} // namespace

Command runCommand() {
  return {"run", "Run one case, and show each call's result and each engine's verdict",
          "lockstep run gcd.ll -e native -e llvm:O3",
          withCommonOptions({kCaseOption, kEngineOption}), run};
}

} // namespace lockstep::fuzz
