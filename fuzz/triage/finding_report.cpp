#include "fuzz/triage/finding_report.h"

#include "fuzz/store/files.h"
#include "fuzz/store/version.h"
#include "fuzz/text/quoting.h"
#include "oracle/case/case_file.h"

#include <fmt/format.h>

namespace lockstep::fuzz {
namespace {

std::string row(std::string_view label, std::string_view value) {
  return value.empty() ? "" : fmt::format("| {} | {} |\n", label, inlineCode(value));
}

std::string caveats(const Finding &finding) {
  if (finding.flaky) {
    return "**Flaky**: it did not happen again in a fresh process.\n\n";
  }
  if (!finding.reduced && finding.disagreement.kind != oracle::FindingKind::WrongExpectation) {
    return "The reduction was cut short; `lockstep reduce` takes it further.\n\n";
  }
  return {};
}

std::string facts(const Finding &finding) {
  return "| | |\n|---|---|\n" + row("Engine", finding.disagreement.engine) +
         row("Version", finding.engine.version) + row("Machine", finding.engine.machine) +
         row("Blame", finding.blame.culprit) + row("Known as", finding.link) +
         row("Found in", finding.source) + row("Found by", versionLine()) + row("Id", finding.id);
}

std::string whatHappens(const Finding &finding) {
  const oracle::Disagreement &disagreement = finding.disagreement;
  std::string text;
  if (const std::string call = finding.failingCall(); !call.empty()) {
    text += fmt::format("call:     {}\n", call);
  }
  if (!disagreement.expected.empty()) {
    text += fmt::format("expected: {}\n", disagreement.expected);
  }
  text += fmt::format("got:      {}\n", disagreement.got);
  return codeBlock(text) +
         (disagreement.detail.empty() ? "" : "\n" + codeBlock(disagreement.detail));
}

std::string howToReproduce(const Finding &finding) {
  std::string text = codeBlock(finding.command(), "sh");
  if (finding.script) {
    text += fmt::format("\n`./{}` uses the compiler's own tools, and no Lockstep. "
                        "When this report was written, {}.\n",
                        kScriptFile, finding.script->meaning);
  }
  return text;
}

std::string otherSettings(const Blame &blame) {
  if (blame.variants.empty()) {
    return {};
  }
  std::string text =
      "\n## Other levels, selectors and releases\n\n| Engine | Result |\n|---|---|\n";
  for (const VariantResult &variant : blame.variants) {
    text +=
        fmt::format("| {} | {} |\n", inlineCode(variant.engine), describeVariant(variant.status));
  }
  return text;
}

} // namespace

std::string_view describeVariant(oracle::Probe::Status status) {
  switch (status) {
  case oracle::Probe::Status::Passed:
    return "right";
  case oracle::Probe::Status::Failed:
    return "wrong";
  case oracle::Probe::Status::Unsupported:
    return "unsupported";
  case oracle::Probe::Status::Rejected:
    return "not tried";
  }
  return {};
}

std::string formatReport(const Finding &finding) {
  return fmt::format("# {}\n\n{}{}\n{}\n## Case\n\n{}\n## To reproduce\n\n{}{}",
                     inlineCode(finding.title()), caveats(finding), whatHappens(finding),
                     facts(finding), codeBlock(oracle::formatCase(finding.subject), "llvm"),
                     howToReproduce(finding), otherSettings(finding.blame));
}

} // namespace lockstep::fuzz
