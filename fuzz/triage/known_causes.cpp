#include "fuzz/blame/bare_module.h"
#include "fuzz/blame/pass_names.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/triage/explanation.h"
#include "fuzz/triage/known_findings.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <set>

// How a finding in LLVM is known: by its cause, and not by its shape or its engine's options.
namespace lockstep::fuzz {
namespace {

using oracle::FindingKind;

using OpCodes = std::set<std::pair<unsigned, llvm::Intrinsic::ID>>;

OpCodes opCodesOf(const oracle::Case &subject) {
  const oracle::ReadModule bare = bareModuleOf(subject);
  OpCodes codes;
  for (const llvm::Function &function : *bare.module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      codes.emplace(instruction.getOpcode(), call != nullptr ? call->getIntrinsicID() : 0);
    }
  }
  return codes;
}

/// But for those that only hand on a result.
bool hasAllOpsOf(const oracle::Case &subject, const oracle::Case &part) {
  OpCodes needed = opCodesOf(part);
  std::erase_if(needed, [](const auto &code) {
    using llvm::Instruction;
    return code.first == Instruction::ExtractValue || code.first == Instruction::Store ||
           code.first == Instruction::Ret;
  });
  return std::ranges::includes(opCodesOf(subject), needed);
}

/// From 0 to 1.
double likenessOf(const OpCodes &one, const OpCodes &other) {
  const auto shared = std::ranges::count_if(one, [&](auto code) { return other.contains(code); });
  return static_cast<double>(shared) / static_cast<double>(1 + one.size() + other.size() - shared);
}

bool mayFailLike(const KnownCase &known, const Finding &finding) {
  // The witness of wrong code may be a module that a pass has broken.
  const FindingKind kind = finding.witness->disagreement.kind;
  const auto mayFailAs = [&](FindingKind each) { return known.mayFailAs(finding.engine, each); };
  return isMiscompilation(kind)
             ? mayFailAs(FindingKind::WrongCode) || mayFailAs(FindingKind::RunCrash) ||
                   mayFailAs(FindingKind::RunHang)
             : mayFailAs(kind);
}

/// Without a trace. A hang would have to be waited out, and a crash's words are part of its cause.
bool rulesOut(const oracle::Disagreement &known, const oracle::Disagreement &found) {
  const bool bothSpeak = !crashWords(known).empty() && !crashWords(found).empty();
  return known.kind == FindingKind::CompilerHang || (bothSpeak && !failsAlike(known, found));
}

/// An entry's pass may only have led the code generator astray, so the reverse rules nothing out.
bool blamesAnotherPass(const KnownCase &known, const Witness &witness) {
  return witness.half == oracle::CompilerHalf::Optimizer && !known.blame.empty() &&
         pipelineNameOf(known.blame) != pipelineNameOf(witness.culprit);
}

} // namespace

std::vector<const KnownCase *> KnownFindings::candidatesFor(const Finding &finding) const {
  const OpCodes own = opCodesOf(finding.subject);
  std::multimap<double, const KnownCase *, std::greater<>> byLikeness;
  for (const KnownCase &known : cases_) {
    if (mayFailLike(known, finding) && !blamesAnotherPass(known, *finding.witness)) {
      const std::unique_lock lock = claim(known);
      byLikeness.emplace(likenessOf(own, opCodesOf(known.subject)), &known);
    }
  }
  const auto candidates = llvm::make_second_range(byLikeness);
  return {candidates.begin(), candidates.end()};
}

std::optional<oracle::Disagreement> KnownFindings::failureOf(const KnownCase &known,
                                                             const std::string &engine,
                                                             oracle::Prober &prober) {
  const std::pair key(&known, engine);
  if (const std::scoped_lock lock(mutex_); failures_.contains(key)) {
    return failures_.at(key);
  }
  const oracle::Probe probe = prober.probe(known.subject, engine, {.hangSeconds = 1});
  const bool fails = probe.status == oracle::Probe::Status::Failed;
  const std::scoped_lock lock(mutex_);
  return failures_[key] = fails ? std::optional(probe.disagreement) : std::nullopt;
}

std::vector<Cause> KnownFindings::causesOf(const KnownCase &known, const oracle::EngineInfo &engine,
                                           Form form, const Lab &lab) {
  const std::tuple key(&known, engine.spec, form);
  if (const std::scoped_lock lock(mutex_); causes_.contains(key)) {
    return causes_.at(key);
  }
  Finding seen{.engine = engine};
  if (const std::optional<Sighting> sighting = sight(known, engine, form, lab.prober)) {
    seen.subject = sighting->subject;
    seen.disagreement = sighting->disagreement;
    seen.blame = sighting->blame;
    explain(seen, {}, *room_, lab);
  }
  const std::scoped_lock lock(mutex_);
  return causes_[key] = seen.signature.causes;
}

bool KnownFindings::sharesCause(const Finding &finding, const KnownCase &known, const Lab &lab) {
  const std::unique_lock lock = claim(known);
  // The pipeline that found this case may hide the same bug in that one.
  const oracle::Engine *narrow = lab.compilers.engineOf(finding.witness->engine());
  const oracle::EngineInfo &engine =
      narrow == nullptr || failureOf(known, finding.engine.spec, lab.prober) ? finding.engine
                                                                             : narrow->info();
  const Cause &cause = finding.signature.causes.front();
  // A malformed node gives a wrong value or any of many crashes, by what is around it. The entry
  // may say so.
  const bool failsEitherWay = known.mayFailAs(engine, FindingKind::CompilerCrash) &&
                              known.mayFailAs(engine, FindingKind::WrongCode) &&
                              known.saysHowItFails() && hasAllOpsOf(finding.subject, known.subject);
  const std::optional<oracle::Disagreement> failure = failureOf(known, engine.spec, lab.prober);
  if (!failure || (!failsEitherWay && rulesOut(*failure, finding.witness->disagreement))) {
    return false;
  }
  // The cause was traced with the witness's options, but earlier passes may have to prepare the
  // case.
  if (!(failsEitherWay || reachesCause(known.subject, finding.witness->engine(), cause, lab) ||
        reachesCause(known.subject, engine.spec, cause, lab))) {
    return false;
  }
  // A known case may be written by hand, and so be larger than what the reducer makes of it.
  return std::ranges::any_of(std::array{Form::AsWritten, Form::Reduced}, [&](Form form) {
    const std::vector<Cause> its = causesOf(known, engine, form, lab);
    if (its.empty()) {
      return false;
    }
    return failsEitherWay && cause.stage != its.front().stage
               ? reachesCause(finding.shownCase(), finding.witness->engine(), its.front(), lab)
               : isSameCause(cause, its.front());
  });
}

KnownFindings::Match KnownFindings::matchByCause(const Finding &finding, const Lab &lab) {
  Match match{.isLookalike = std::ranges::any_of(cases_, [&](const KnownCase &known) {
                return known.record && known.record->id == idFor(finding.signature);
              })};
  for (const KnownCase *known : candidatesFor(finding)) {
    if (!sharesCause(finding, *known, lab)) {
      continue;
    }
    if (!known->isBuiltIn || stockFailsToo(finding.subject, finding.disagreement, lab.prober)) {
      return {known};
    }
    match.isLookalike = true;
  }
  return match;
}

} // namespace lockstep::fuzz
