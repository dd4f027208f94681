#include "fuzz/triage/explanation.h"

#include "fuzz/blame/spec_edit.h"
#include "fuzz/triage/lit_test.h"
#include "oracle/engines/llvm_release/llvm_release.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>

namespace lockstep::fuzz {
namespace {

using oracle::CompilerHalf;
using oracle::Failure;
using oracle::FindingKind;
using oracle::Probe;

constexpr std::string_view kLitTestFile = "test.ll";

std::optional<Failure> failureOf(const oracle::Disagreement &disagreement) {
  switch (disagreement.kind) {
  case FindingKind::CompilerCrash:
    return Failure{Failure::Kind::CompilerCrash, disagreement.got};
  case FindingKind::CompilerHang:
    return Failure{Failure::Kind::CompilerHang, disagreement.got};
  case FindingKind::RunCrash:
    return Failure{Failure::Kind::RunCrash, disagreement.got};
  case FindingKind::RunHang:
    return Failure{Failure::Kind::RunHang, disagreement.got};
  default:
    return std::nullopt;
  }
}

/// The witness's options, for the tools of another engine.
std::string inBuildOf(const std::string &engine, const Witness &witness) {
  const SpecEdit other(engine);
  const SpecEdit moved = SpecEdit(witness.engine()).named(other.name()).without({"bin", "folder"});
  return (other.has("bin") ? moved.with("bin", other.valueOf("bin")) : moved).text();
}

/// Releases share no blocks, so a bug is known again in another by how that fails on the same case.
void addCausesElsewhere(Finding &finding, std::span<const oracle::EngineInfo> engines,
                        EvidenceRoom &room, const Lab &lab) {
  std::vector<const CompilerMap *> tried{lab.compilers.mapOf(finding.disagreement.engine)};
  for (const oracle::EngineInfo &engine : engines) {
    const CompilerMap *map = isLlvmItself(engine) ? lab.compilers.mapOf(engine.spec) : nullptr;
    if (map == nullptr || llvm::is_contained(tried, map)) {
      continue;
    }
    tried.push_back(map);
    Witness there = *finding.witness;
    const Probe probe = lab.prober.probe(there.subject, inBuildOf(engine.spec, there),
                                         optionsToBisect(there.subject, there.disagreement));
    if (showsLike(probe, there.disagreement)) {
      there.disagreement = probe.disagreement;
      if (const std::optional<Evidence> evidence = room.evidenceFor(there, lab)) {
        finding.signature.causes.push_back(evidence->cause);
      }
    }
  }
}

void addWitness(Finding &finding, const Lab &lab) {
  if (!finding.witness && finding.remark.empty() && isLlvmItself(finding.engine)) {
    finding.witness = findWitness(finding.subject, finding.disagreement, finding.blame, lab);
  }
}

/// `llvm-N` lists the other releases among its variants, and `llvm` cannot know them.
void addOtherReleases(Finding &finding) {
  const SpecEdit own = SpecEdit(finding.disagreement.engine).without({"folder"});
  for (const unsigned release : oracle::installedLlvmReleases()) {
    if (own.name() == "llvm" && release != LLVM_VERSION_MAJOR) {
      finding.engine.variants.push_back(own.named(fmt::format("llvm-{}", release)).text());
    }
  }
}

/// How the script is to show the witness, if that is better than the finding as it was found.
std::optional<oracle::Disagreement> failureForScript(const Finding &finding, const Lab &lab) {
  if (!finding.witness || finding.blame.step.empty()) {
    return std::nullopt;
  }
  const Witness &witness = *finding.witness;
  const SpecEdit spec(witness.engine());
  if (!spec.has("interpret") || SpecEdit(finding.disagreement.engine).has("interpret")) {
    return witness.disagreement;
  }
  // To run the code is a surer test than to look at it.
  const Probe probe = lab.prober.probe(witness.subject, spec.without({"interpret"}).text(),
                                       optionsToBisect(witness.subject, finding.disagreement));
  return showsLike(probe, witness.disagreement) ? std::optional(probe.disagreement) : std::nullopt;
}

} // namespace

void explain(Finding &finding, std::span<const oracle::EngineInfo> engines, EvidenceRoom &room,
             const Lab &lab) {
  addWitness(finding, lab);
  if (!finding.witness) {
    return;
  }
  finding.blame.culprit = finding.witness->culprit;
  if (std::optional<Evidence> evidence = room.evidenceFor(*finding.witness, lab)) {
    finding.signature.causes = {std::move(evidence->cause)};
    finding.suspects = std::move(evidence->suspects);
    finding.suspectsAreStack = evidence->isStack;
    addCausesElsewhere(finding, engines, room, lab);
  }
}

void prepareForReport(Finding &finding, const Lab &lab) {
  addWitness(finding, lab);
  if (!finding.witness) {
    return;
  }
  finding.exhibits = gatherExhibits(*finding.witness, !finding.known, lab);
  if (!finding.known) {
    addOtherReleases(finding);
  }
}

std::vector<oracle::ReproFile> reproFilesFor(const Finding &finding, const oracle::Engine *own,
                                             const Lab &lab) {
  std::vector<oracle::ReproFile> files;
  const std::optional<oracle::Disagreement> narrow = failureForScript(finding, lab);
  if (const oracle::Engine *engine = narrow ? lab.compilers.engineOf(narrow->engine) : nullptr) {
    const bool isOptimizer = finding.witness->half == CompilerHalf::Optimizer;
    files = engine->reproduce({finding.witness->subject, failureOf(*narrow),
                               isOptimizer ? finding.blame.step : "", narrow->vscale});
  } else if (own != nullptr) {
    files = own->reproduce({finding.subject, failureOf(finding.disagreement), finding.blame.step,
                            finding.disagreement.vscale});
  }
  if (finding.exhibits) {
    files.push_back({std::string(oracle::kToolInput), finding.exhibits->input});
    files.push_back({std::string(kLitTestFile), litTestFor(finding)});
  }
  return files;
}

} // namespace lockstep::fuzz
