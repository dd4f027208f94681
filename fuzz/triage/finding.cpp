#include "fuzz/triage/finding.h"

#include "backend/ir/body.h"
#include "fuzz/blame/spec_edit.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/store/files.h"
#include "fuzz/store/summary.h"
#include "fuzz/store/version.h"
#include "fuzz/triage/finding_report.h"
#include "fuzz/triage/title.h"
#include "oracle/case/case_file.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>

namespace lockstep::fuzz {

void Finding::sign() {
  if (remark.empty()) {
    signature = signatureOf(subject, disagreement, blame.culprit);
    return;
  }
  signature = {.engine = disagreement.engine, .kind = disagreement.kind, .message = remark};
  if (const std::string message = crashMessage(disagreement); !flaky && !message.empty()) {
    signature.message += ": " + message;
    signature.place = crashPlace(disagreement);
  }
}

uint32_t Finding::instructions() const { return instructionCount(subject); }

std::string Finding::failingCall() const {
  if (!disagreement.call || *disagreement.call >= subject.calls.size()) {
    return {};
  }
  return oracle::formatCall(subject.module, subject.calls[*disagreement.call]);
}

std::vector<std::string> Finding::engines() const {
  return enginesOf(disagreement.engine, otherEngines);
}

std::string Finding::command() const {
  const bool namesEngine = disagreement.engine != oracle::kReferenceName;
  return fmt::format("lockstep run {}{}", fileNameFor(kCaseStem, oracle::formatCase(subject)),
                     namesEngine ? " -e " + oracle::shellWord(disagreement.engine) : "");
}

FindingRecord recordOf(const Finding &finding, uint64_t count) {
  FindingRecord record{.id = finding.id,
                       .title = finding.title,
                       .disagreement = finding.disagreement,
                       .otherEngines = finding.otherEngines,
                       .version = finding.engine.version,
                       .machine = finding.engine.machine,
                       .blame = finding.blame.culprit,
                       .causes = finding.signature.causes,
                       .suspects = finding.suspects,
                       .unusualTypes = finding.unusualTypes,
                       .call = finding.failingCall(),
                       .remark = finding.remark,
                       .constant = finding.signature.constant,
                       .instructions = finding.instructions(),
                       .reduced = finding.reduced,
                       .flaky = finding.flaky,
                       .known = finding.known,
                       .link = finding.link,
                       .count = count,
                       .command = finding.command(),
                       .reproStatus = finding.script ? finding.script->status : std::nullopt,
                       .source = finding.source,
                       .lockstep = versionLine()};
  if (finding.signature.isReachMeasured) {
    record.reach = {finding.signature.widestBits, finding.signature.reachesVectors};
  }
  for (const VariantResult &variant : finding.blame.variants) {
    record.variants.emplace_back(variant.engine, describeVariant(variant.status));
  }
  return record;
}

Finding findingFrom(const FindingRecord &record, oracle::Case subject) {
  Finding finding{.id = record.id,
                  .subject = std::move(subject),
                  .disagreement = record.disagreement,
                  .otherEngines = record.otherEngines,
                  .blame = {.culprit = record.blame},
                  .suspects = record.suspects,
                  .source = record.source,
                  .remark = record.flaky ? std::string(kDoesNotRepeat) : record.remark,
                  .reduced = record.reduced,
                  .flaky = record.flaky,
                  .known = record.known,
                  .link = record.link};
  finding.engine.spec = record.disagreement.engine;
  finding.engine.family = SpecEdit(finding.engine.spec).name().starts_with("llvm") ? "llvm" : "";
  finding.engine.version = record.version;
  finding.engine.machine = record.machine;
  finding.sign();
  finding.signature.constant = record.constant;
  finding.signature.causes = record.causes;
  finding.title = record.title;
  finding.unusualTypes = record.unusualTypes;
  // The first release stored none.
  if (finding.title.empty()) {
    entitle(finding);
  }
  return finding;
}

std::string idFor(const BugSignature &signature) {
  return fmt::format("{}-{}", oracle::nameOf(signature.kind), shortHash(signature.key()));
}

std::string otherIdFor(const BugSignature &signature, std::string_view difference) {
  return fmt::format("{}-{}", oracle::nameOf(signature.kind),
                     shortHash(fmt::format("{} | {}", signature.key(), difference)));
}

} // namespace lockstep::fuzz
