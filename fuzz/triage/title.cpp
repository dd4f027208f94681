#include "fuzz/triage/title.h"

#include "fuzz/blame/bare_module.h"
#include "fuzz/blame/llvm_roles.h"
#include "fuzz/blame/pass_names.h"
#include "fuzz/blame/spec_edit.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/ordinary.h"
#include "fuzz/text/quoting.h"
#include "fuzz/triage/code_phrase.h"
#include "oracle/system/clipped.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include <array>
#include <filesystem>

namespace lockstep::fuzz {
namespace {

using oracle::FindingKind;

constexpr size_t kLongestQuote = 100;

/// By the prefix of a target's intrinsics, which its variants share.
constexpr auto kBackEnds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"aarch64", "AArch64"},
    {"arm", "ARM"},
    {"hexagon", "Hexagon"},
    {"loongarch", "LoongArch"},
    {"mips", "Mips"},
    {"ppc", "PowerPC"},
    {"riscv", "RISCV"},
    {"s390", "SystemZ"},
    {"sparc", "Sparc"},
    {"wasm", "WebAssembly"},
    {"x86", "X86"},
});

std::string backEndOf(const oracle::EngineInfo &engine) {
  const llvm::Triple triple(llvm::StringRef(engine.machine).split(',').first);
  for (const auto &[prefix, name] : kBackEnds) {
    if (std::string_view(llvm::Triple::getArchTypePrefix(triple.getArch())) == prefix) {
      return std::string(name);
    }
  }
  return triple.getArchName().str();
}

std::string tagsOf(const Finding &finding) {
  const std::string &culprit = finding.blame.culprit;
  const bool isCodeGenerator = culprit.empty() || culprit.starts_with("codegen");
  if (!isLlvmItself(finding.engine)) {
    const bool isWhole = finding.blame.step.empty();
    const std::filesystem::path name = SpecEdit(finding.disagreement.engine).name();
    return fmt::format("[{}]{}", name.filename().string(),
                       isCodeGenerator || isWhole ? "" : "[" + culprit + "]");
  }
  const bool isMachinePass = finding.witness && !isCodeGenerator &&
                             finding.witness->half == oracle::CompilerHalf::CodeGenerator;
  if (!isCodeGenerator && !isMachinePass) {
    return fmt::format("[{}]", titleNameOf(culprit));
  }
  std::string part = isMachinePass ? "[" + titleNameOf(culprit) + "]" : "";
  part = culprit.ends_with("(global)") ? "[GlobalISel]" : part;
  part = culprit.ends_with("(fast)") ? "[FastISel]" : part;
  return fmt::format("[{}]{}", backEndOf(finding.engine), part);
}

std::string crashOf(const Finding &finding) {
  if (const std::string words = crashWords(finding.disagreement); !words.empty()) {
    return fmt::format("\"{}\"", oracle::clipped(words, kLongestQuote));
  }
  const auto frame = llvm::find_if(finding.suspects, [](const Suspect &each) {
    return !namesHelper(each.function) && !each.function.contains("+0x");
  });
  return finding.suspectsAreStack && frame != finding.suspects.end() ? "crash in " + frame->function
                                                                     : "crash";
}

std::string symptomOf(const Finding &finding, const std::string &phrase) {
  const oracle::Disagreement &disagreement = finding.disagreement;
  switch (disagreement.kind) {
  case FindingKind::WrongCode:
    return (disagreement.got.contains("poison") ? "poison as the result of "
                                                : "wrong result for ") +
           phrase;
  case FindingKind::NotAtomic:
    return "no atomicity for " + phrase;
  case FindingKind::CompilerCrash:
    return fmt::format("{} on {}", crashOf(finding), phrase);
  case FindingKind::CompilerHang:
    return "hang on " + phrase;
  case FindingKind::RunCrash:
    return "code that crashes for " + phrase;
  case FindingKind::RunHang:
    return "code that never ends for " + phrase;
  case FindingKind::ReferenceSuspect:
    return "two compilers agree on another result for " + phrase;
  case FindingKind::WrongExpectation:
    return "a run line states another result for " + phrase;
  }
  return {};
}

} // namespace

void entitle(Finding &finding) {
  const oracle::ReadModule bare = bareModuleOf(finding.shownCase());
  const bool isSmall = finding.reduced && finding.remark.empty();
  finding.unusualTypes = isSmall ? unusualTypesOf(*bare.module) : std::vector<std::string>();
  const std::string symptom =
      finding.remark.empty() ? symptomOf(finding, phraseFor(*bare.module))
                             : fmt::format("{}: {}", symptomOf(finding, "a case"), finding.remark);
  finding.title = printable(fmt::format("{} {}", tagsOf(finding), symptom));
  std::ranges::replace(finding.title, '\n', ' ');
}

} // namespace lockstep::fuzz
