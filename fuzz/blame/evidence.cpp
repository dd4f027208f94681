#include "fuzz/blame/evidence.h"

#include "fuzz/blame/bare_module.h"
#include "fuzz/blame/ranking.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/patience.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <set>

namespace lockstep::fuzz {
namespace {

using oracle::CompilerHalf;

constexpr std::string_view kCodeGeneratorStage = "codegen";
/// In a site that the blocks alone do not make sure of, this comes before the case's ops.
constexpr std::string_view kBeforeOps = ", for ";
constexpr size_t kMostSuspects = 8;
/// Further out, one crash may be reached in many ways.
constexpr size_t kTellingFrames = 3;
/// How much of one case's core another must reach, if their sites are the same and if they are not.
constexpr double kShareAtOneSite = 0.5;
constexpr double kShareOtherwise = 0.8;
/// Of all the blocks that either of two cases reaches. Among 80 findings, no two with different
/// causes had over 0.6.
constexpr double kShareOfOneCourse = 0.67;
/// Likewise, for two of the same ops. Other types and trip counts take the rest elsewhere.
constexpr double kShareWithSameOps = 0.45;

/// `blocks` is ascending.
double countShared(const Blocks &some, const Blocks &blocks) {
  return static_cast<double>(std::ranges::count_if(
      some, [&](uint32_t block) { return std::ranges::binary_search(blocks, block); }));
}

bool reachesShareOf(const Blocks &core, const Blocks &blocks, double share) {
  return !core.empty() && countShared(core, blocks) >= share * static_cast<double>(core.size());
}

double sharedCourse(const Cause &one, const Cause &other) {
  const double shared = countShared(one.reached, other.reached);
  return shared / (static_cast<double>(one.reached.size() + other.reached.size()) - shared);
}

bool isSure(const Cause &cause) { return !cause.site.contains(kBeforeOps); }

/// Without a rewrite that is sure, a core is partly chance, and the whole course says more.
bool takeSameCourse(const Cause &one, const Cause &other) {
  return (!isSure(one) || !isSure(other)) && sharedCourse(one, other) >= kShareOfOneCourse;
}

/// Whether one case rules in the very rewrite that the other, for want of right neighbours, only
/// suspects.
bool confirmsRewriteOf(const Cause &sure, const Cause &unsure) {
  return unsure.site.starts_with(sure.site + std::string(kBeforeOps)) &&
         reachesShareOf(sure.core, unsure.reached, kShareOtherwise);
}

/// Whether neither is sure of its rewrite, and their witnesses have the same ops.
bool haveSameOps(const Cause &one, const Cause &other) {
  const auto opsIn = [](llvm::StringRef site) { return site.split(kBeforeOps).second; };
  return !opsIn(one.site).empty() && opsIn(one.site) == opsIn(other.site);
}

/// A target expands every `atomicrmw` in one function, so the minima and maxima, which have faults
/// of their own, share nearly all their blocks with the others.
std::string_view orderingIn(const oracle::Case &subject) {
  using llvm::AtomicRMWInst;
  const oracle::ReadModule bare = bareModuleOf(subject);
  for (const llvm::Function &function : *bare.module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const auto *update = llvm::dyn_cast<AtomicRMWInst>(&instruction);
      switch (update != nullptr ? update->getOperation() : AtomicRMWInst::BAD_BINOP) {
      case AtomicRMWInst::Min:
      case AtomicRMWInst::Max:
        return " in a signed atomic minimum or maximum";
      case AtomicRMWInst::UMin:
      case AtomicRMWInst::UMax:
        return " in an unsigned atomic minimum or maximum";
      default:
        break;
      }
    }
  }
  return "";
}

/// One rewrite may have two faults: a wrong value, and a promise that it fails to drop.
std::string stageOf(const Witness &witness) {
  const oracle::Disagreement &disagreement = witness.disagreement;
  const bool isOptimizer = witness.half == CompilerHalf::Optimizer;
  const std::string_view part = isOptimizer ? witness.pass : kCodeGeneratorStage;
  if (!isMiscompilation(disagreement.kind)) {
    return fmt::format("{}: {}", part, oracle::nameOf(disagreement.kind));
  }
  if (isOptimizer) {
    return fmt::format("{}: {}", part, disagreement.got.contains("poison") ? "poison" : "wrong");
  }
  return fmt::format("{}: wrong{}", part, orderingIn(witness.subject));
}

/// Without those that only carry values, which come and go with the types.
std::set<std::string> opsOf(const oracle::Case &subject) {
  const oracle::ReadModule bare = bareModuleOf(subject);
  std::set<std::string> ops;
  for (const llvm::Function &function : *bare.module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
        ops.insert(llvm::Intrinsic::getBaseName(call->getIntrinsicID()).str());
      } else if (!instruction.isTerminator() &&
                 !llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst, llvm::ExtractValueInst,
                            llvm::InsertValueInst, llvm::GetElementPtrInst, llvm::PHINode,
                            llvm::AllocaInst>(instruction)) {
        ops.insert(instruction.getOpcodeName());
      }
    }
  }
  // Without a load, a store only shows a result.
  if (!ops.contains("load") && ops.size() > 1) {
    ops.erase("store");
  }
  return ops;
}

std::optional<Evidence> evidenceFromStack(const Witness &witness, Workbench &bench) {
  const CompilerMap &map = *bench.map();
  Evidence evidence{.isStack = true};
  std::vector<std::string> names;
  for (const oracle::BlockNumber frame : bench.traceOnly({bench.text()}, {}).frames) {
    const Suspect suspect = map.suspectAt(frame);
    // The verifier only finds what another has broken.
    if (suspect.function.contains("Verifier")) {
      return std::nullopt;
    }
    if (suspect.function == "report_fatal_error" || evidence.suspects.size() == kMostSuspects ||
        (!evidence.suspects.empty() && evidence.suspects.back().function == suspect.function)) {
      continue;
    }
    evidence.suspects.push_back(suspect);
    if (!map.isInHelper(frame) && names.size() < kTellingFrames) {
      names.push_back(suspect.function);
      evidence.cause.core.push_back(frame);
    }
  }
  if (names.empty()) {
    return std::nullopt;
  }
  const bool hasWords = !crashWords(witness.disagreement).empty();
  evidence.cause.site = fmt::format("{}{}", fmt::join(names, " < "),
                                    hasWords ? ": " + crashMessage(witness.disagreement) : "");
  // One `switch` gives up in the same words on every op that it lacks.
  if (evidence.cause.site.contains("Do not know how to")) {
    evidence.cause.site += fmt::format("{}{}", kBeforeOps, fmt::join(opsOf(witness.subject), " "));
  }
  return evidence;
}

std::optional<Evidence> evidenceFromSpectrum(const Witness &witness, Workbench &bench,
                                             oracle::Prober &prober) {
  const CompilerMap &map = *bench.map();
  const std::optional<Spectrum> spectrum = takeSpectrum(witness, bench, prober);
  std::optional<Ranking> ranking = spectrum ? rank(*spectrum, map) : std::nullopt;
  if (!ranking) {
    return std::nullopt;
  }
  Evidence evidence{{.core = std::move(ranking->core), .reached = std::move(ranking->reached)}};
  std::set<std::string> named;
  for (size_t next = 0; next < ranking->suspects.size() && named.size() < kMostSuspects; ++next) {
    // Overloads share a name.
    if (Suspect suspect = map.suspectAt(ranking->suspects[next]);
        named.insert(suspect.function).second) {
      evidence.suspects.push_back(std::move(suspect));
    }
  }
  evidence.cause.blocksSuffice = ranking->isSharp || witness.half == CompilerHalf::CodeGenerator;
  evidence.cause.site = ranking->rewrite ? map.placeOf(*ranking->rewrite) : "an analysis";
  if (!ranking->isSharp) {
    evidence.cause.site += fmt::format("{}{}", kBeforeOps, fmt::join(opsOf(witness.subject), " "));
  }
  return evidence;
}

} // namespace

std::optional<Evidence> EvidenceRoom::evidenceFor(const Witness &witness, const Lab &lab) {
  // Every neighbour that hangs would have to be waited for.
  if (witness.disagreement.kind == oracle::FindingKind::CompilerHang ||
      lab.compilers.mapOf(witness.engine()) == nullptr) {
    return std::nullopt;
  }
  std::optional<Workbench> bench =
      Workbench::open(lab, witness.subject, witness.engine(), witness.half);
  if (!bench || bench->map() == nullptr) {
    return std::nullopt;
  }
  const std::string key = fmt::format("{} {} {} {}", bench->command().path, bench->command().flags,
                                      stageOf(witness), bench->text());
  if (const std::scoped_lock lock(mutex_); evidence_.contains(key)) {
    return evidence_.at(key);
  }
  std::optional<Evidence> evidence = witness.disagreement.kind == oracle::FindingKind::CompilerCrash
                                         ? evidenceFromStack(witness, *bench)
                                         : std::nullopt;
  evidence = evidence ? evidence : evidenceFromSpectrum(witness, *bench, lab.prober);
  if (evidence) {
    evidence->cause.build = bench->map()->build();
    evidence->cause.stage = stageOf(witness);
    std::ranges::sort(evidence->cause.core);
    std::ranges::sort(evidence->cause.reached);
    const std::scoped_lock lock(mutex_);
    evidence_[key] = *evidence;
  }
  return evidence;
}

bool isSameCause(const Cause &one, const Cause &other) {
  if (one.stage != other.stage) {
    return false;
  }
  if (one.build != other.build || one.reached.empty() || other.reached.empty()) {
    return one.site == other.site;
  }
  if (confirmsRewriteOf(one, other) || confirmsRewriteOf(other, one)) {
    return true;
  }
  if (haveSameOps(one, other) && sharedCourse(one, other) >= kShareWithSameOps) {
    return true;
  }
  const bool mayBeOne = (one.blocksSuffice && other.blocksSuffice) || haveSameOps(one, other);
  if (one.site != other.site && !mayBeOne) {
    return false;
  }
  if (takeSameCourse(one, other)) {
    return true;
  }
  const double share = one.site == other.site ? kShareAtOneSite : kShareOtherwise;
  return reachesShareOf(one.core, other.reached, share) &&
         reachesShareOf(other.core, one.reached, share);
}

bool reachesCause(const oracle::Case &subject, const std::string &engine, const Cause &cause,
                  const Lab &lab) {
  const CompilerMap *map = lab.compilers.mapOf(engine);
  if (map == nullptr || map->build() != cause.build) {
    return false;
  }
  std::optional<Workbench> bench = Workbench::open(lab, subject, engine, CompilerHalf::Optimizer);
  std::string text = bench ? bench->text() : "";
  if (cause.stage.starts_with(kCodeGeneratorStage)) {
    text = bench ? bench->run({text}).output : "";
    bench = Workbench::open(lab, subject, engine, CompilerHalf::CodeGenerator);
    text = bench && text.empty() ? bench->text() : text;
  }
  if (!bench || bench->map() == nullptr) {
    return false;
  }
  Blocks blocks = bench->traceOnly({text}, cause.core).blocks;
  std::ranges::sort(blocks);
  return reachesShareOf(cause.core, blocks, kShareAtOneSite);
}

} // namespace lockstep::fuzz
