#include "fuzz/triage/finding_report.h"

#include "fuzz/blame/bare_module.h"
#include "fuzz/blame/spec_edit.h"
#include "fuzz/store/files.h"
#include "fuzz/store/version.h"
#include "fuzz/text/listings.h"
#include "fuzz/text/quoting.h"
#include "fuzz/text/table.h"
#include "oracle/case/case_file.h"
#include "oracle/engines/llvm_release/llvm_release.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>

#include <set>

namespace lockstep::fuzz {
namespace {

std::string inlineCodes(const std::vector<std::string> &texts) {
  return fmt::to_string(fmt::join(llvm::map_range(texts, inlineCode), ", "));
}

std::string section(std::string_view heading, const std::string &body) {
  return body.empty() ? "" : fmt::format("\n## {}\n\n{}", heading, body);
}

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
  if (!finding.unusualTypes.empty()) {
    return fmt::format("It needs {}, which front ends do not emit for everyday code: no more "
                       "common type was found to fail.\n\n",
                       inlineCodes(finding.unusualTypes));
  }
  return {};
}

bool isAboutOptimizer(const Finding &finding) {
  return finding.witness->half == oracle::CompilerHalf::Optimizer;
}

std::string tidyOutput(const Finding &finding, std::string_view output) {
  return isAboutOptimizer(finding) ? withoutFileNames(output) : withoutAssemblyNoise(output);
}

/// The function, the command and what it makes.
std::string code(const Finding &finding) {
  if (!finding.exhibits) {
    const std::string text =
        bareTextOf(*bareModuleOf(finding.subject).module, {.release = LLVM_VERSION_MAJOR});
    return text.empty() ? "" : codeBlock(text, "llvm") + "\n";
  }
  const Exhibits &exhibits = *finding.exhibits;
  const std::string command = fmt::format(
      "{} {} {} -o -", oracle::shellWord(exhibits.program),
      fmt::join(llvm::map_range(exhibits.flags, oracle::shellWord), " "), oracle::kToolInput);
  std::string text = fmt::format("This is `{}`:\n\n{}\n{}\n", oracle::kToolInput,
                                 codeBlock(exhibits.input, "llvm"), codeBlock(command, "sh"));
  if (!exhibits.output.empty()) {
    text +=
        fmt::format("That makes:\n\n{}\n", codeBlock(tidyOutput(finding, exhibits.output),
                                                     isAboutOptimizer(finding) ? "llvm" : "asm"));
  }
  return text;
}

/// A command's message starts with its most telling line, which its log then repeats.
std::string withoutRepeatedHeadline(const std::string &message) {
  const auto [first, log] = llvm::StringRef(message).split('\n');
  for (size_t colon = first.find(": "); colon != llvm::StringRef::npos;
       colon = first.find(": ", colon + 1)) {
    if (log.contains(first.substr(colon + 2))) {
      return fmt::format("{}\n{}", first.take_front(colon).str(), log.str());
    }
  }
  return message;
}

std::string whatHappens(const Finding &finding) {
  const oracle::Disagreement &disagreement =
      finding.exhibits ? finding.witness->disagreement : finding.disagreement;
  if (disagreement.kind == oracle::FindingKind::CompilerCrash) {
    return "The compiler fails:\n\n" + codeBlock(withoutRepeatedHeadline(disagreement.got));
  }
  const oracle::Case &subject = finding.exhibits ? finding.shownCase() : finding.subject;
  std::string text;
  if (disagreement.call && *disagreement.call < subject.calls.size()) {
    text += fmt::format("call:     {}\n",
                        oracle::formatCall(subject.module, subject.calls[*disagreement.call]));
  }
  if (!disagreement.expected.empty()) {
    text += fmt::format("expected: {}\n", disagreement.expected);
  }
  text += fmt::format("got:      {}\n", disagreement.got);
  // The optimiser's output stands above.
  const bool hasDetail =
      !disagreement.detail.empty() && !(finding.exhibits && isAboutOptimizer(finding));
  return codeBlock(text) + (hasDetail ? "\n" + codeBlock(disagreement.detail) : "");
}

std::string guiltyStep(const Finding &finding) {
  if (!finding.exhibits || !finding.exhibits->step) {
    return {};
  }
  const Exhibits::Step &step = *finding.exhibits->step;
  const std::string flags = fmt::format("It is right with {}, and goes wrong with {}",
                                        inlineCode(step.flagWithout), inlineCode(step.flagWith));
  if (step.with.empty()) {
    return flags + ".\n";
  }
  return fmt::format("{}:\n\n{}", flags,
                     codeBlock(differenceBetween(tidyOutput(finding, step.without),
                                                 tidyOutput(finding, step.with)),
                               "diff"));
}

std::string whereToLook(const Finding &finding) {
  std::string list;
  for (const auto &[index, suspect] : llvm::enumerate(finding.suspects)) {
    list += fmt::format("{}. {}{}\n", index + 1, inlineCode(suspect.function),
                        suspect.source.empty() ? "" : " in " + markdownText(suspect.source));
  }
  const std::string_view lead =
      finding.suspectsAreStack
          ? "These functions were on the stack, from the innermost on."
          : "This case reaches code in these functions that its right neighbours do not. The "
            "likeliest come first, and each may have had others inlined into it.";
  return list.empty() ? "" : fmt::format("{}\n\n{}", lead, list);
}

std::string releases(const Finding &finding) {
  if (!isLlvmItself(finding.engine) || finding.blame.variants.empty()) {
    return {};
  }
  const auto releaseOf = [](const std::string &spec) {
    return oracle::llvmReleaseNamed(SpecEdit(StockCompilers::stockSpecOf(spec)).name());
  };
  const SpecEdit own(finding.disagreement.engine);
  std::map<oracle::Probe::Status, std::set<unsigned>> byStatus;
  if (!own.has("bin")) {
    byStatus[oracle::Probe::Status::Failed].insert(releaseOf(own.text()));
  }
  for (const auto &[engine, status] : finding.blame.variants) {
    if (const SpecEdit other(engine);
        other.name() != own.name() || other.has("bin") != own.has("bin")) {
      byStatus[status].insert(releaseOf(engine));
    }
  }
  std::string text;
  for (const auto status : {oracle::Probe::Status::Failed, oracle::Probe::Status::Passed}) {
    if (byStatus.contains(status)) {
      text += fmt::format("It is {} in LLVM {}.\n", describeVariant(status),
                          fmt::join(byStatus.at(status), ", "));
    }
  }
  return text.empty() ? "" : text + "\n";
}

std::string emulatedCode(const Finding &finding) {
  if (finding.emulatedCode.empty() || (finding.exhibits && isAboutOptimizer(finding))) {
    return {};
  }
  const std::string warning = "An emulator ran this, and may itself be at fault.\n";
  return "\n" +
         (finding.exhibits ? warning : warning + "\n" + codeBlock(finding.emulatedCode, "asm"));
}

std::string otherSettings(const Blame &blame) {
  if (blame.variants.empty()) {
    return {};
  }
  Table table("<", {Table::Row{"Engine", "Result"}});
  for (const VariantResult &variant : blame.variants) {
    table.add({inlineCode(variant.engine), std::string(describeVariant(variant.status))});
  }
  return table.markdown();
}

std::string drawnFlagsOf(const oracle::Case &subject) {
  return subject.drawn ? fmt::format("{}", fmt::join(*subject.drawn, " ")) : "";
}

std::string facts(const Finding &finding) {
  const std::vector<Table::Row> facts{{"Version", finding.engine.version},
                                      {"Machine", finding.engine.machine},
                                      {"Drawn", drawnFlagsOf(finding.subject)},
                                      {"Blame", finding.blame.culprit},
                                      {"Known as", finding.link},
                                      {"Found in", finding.source},
                                      {"Found by", versionLine()},
                                      {"Id", finding.id}};
  Table table("<", {Table::Row(2)});
  table.add({"Engines", inlineCodes(finding.engines())});
  for (const Table::Row &fact : facts) {
    if (!fact.back().empty()) {
      table.add({fact.front(), inlineCode(fact.back())});
    }
  }
  return table.markdown();
}

std::string howToReproduce(const Finding &finding) {
  std::string text = codeBlock(finding.command(), "sh");
  // Our own backend is debugged in its own IR.
  if (!finding.exhibits && !finding.subject.llvm) {
    text += "\n" + codeBlock(oracle::formatCase(finding.subject), "lir");
  }
  if (finding.script) {
    text += fmt::format("\n`./{}` uses the compiler's own tools, and no Lockstep. "
                        "When this report was written, {}.\n",
                        kScriptFile, finding.script->meaning);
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
  return fmt::format("# {}\n\n{}{}{}", markdownText(finding.title), caveats(finding), code(finding),
                     whatHappens(finding) + emulatedCode(finding)) +
         section("The step that goes wrong", guiltyStep(finding)) +
         section("Suspects", whereToLook(finding)) +
         section("Other levels, selectors and releases",
                 releases(finding) + otherSettings(finding.blame)) +
         section("To reproduce", howToReproduce(finding) + "\n" + facts(finding));
}

} // namespace lockstep::fuzz
