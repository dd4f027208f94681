#include "fuzz/triage/finding_report.h"

#include "fuzz/store/files.h"
#include "fuzz/store/version.h"
#include "fuzz/text/quoting.h"
#include "fuzz/text/table.h"
#include "oracle/case/case_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lockstep::fuzz {
namespace {

std::string caveats(const Finding &finding) {
  if (finding.flaky) {
    return "**Flaky**: it did not happen again in a fresh process.\n\n";
  }
  if (finding.remark == kNeedsBundle) {
    return "The case that went wrong is right when it is compiled alone, so this is the module of "
           "all that were compiled with it, made as small as a short reduction could.\n\n";
  }
  if (!finding.reduced && finding.disagreement.kind != oracle::FindingKind::WrongExpectation) {
    return "The reduction was cut short; `lockstep reduce` takes it further.\n\n";
  }
  return {};
}

std::string drawnFlagsOf(const oracle::Case &subject) {
  return subject.drawn ? fmt::format("{}", fmt::join(*subject.drawn, " ")) : "";
}

std::string facts(const Finding &finding) {
  const std::vector<Table::Row> facts{{"Engine", finding.disagreement.engine},
                                      {"Version", finding.engine.version},
                                      {"Machine", finding.engine.machine},
                                      {"Drawn", drawnFlagsOf(finding.subject)},
                                      {"Blame", finding.blame.culprit},
                                      {"Known as", finding.link},
                                      {"Found in", finding.source},
                                      {"Found by", versionLine()},
                                      {"Id", finding.id}};
  Table table("<", {Table::Row(2)});
  for (const Table::Row &fact : facts) {
    if (!fact.back().empty()) {
      table.add({fact.front(), inlineCode(fact.back())});
    }
  }
  return table.markdown();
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

std::string emulatedCode(const Finding &finding) {
  return finding.emulatedCode.empty()
             ? ""
             : "\n## Assembly\n\nAn emulator ran this, and may itself be at fault.\n\n" +
                   codeBlock(finding.emulatedCode, "asm");
}

std::string otherSettings(const Blame &blame) {
  if (blame.variants.empty()) {
    return {};
  }
  Table table("<", {Table::Row{"Engine", "Result"}});
  for (const VariantResult &variant : blame.variants) {
    table.add({inlineCode(variant.engine), std::string(describeVariant(variant.status))});
  }
  return "\n## Other levels, selectors and releases\n\n" + table.markdown();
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
                     howToReproduce(finding) + emulatedCode(finding), otherSettings(finding.blame));
}

} // namespace lockstep::fuzz
