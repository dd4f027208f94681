#include "fuzz/campaign/investigator.h"

#include "fuzz/blame/blame.h"
#include "fuzz/blame/spec_edit.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/ordinary.h"
#include "fuzz/reduce/reducer.h"
#include "fuzz/triage/explanation.h"
#include "fuzz/triage/llvm_shape.h"
#include "fuzz/triage/title.h"
#include "oracle/case/case_file.h"
#include "oracle/judge/state_answers.h"
#include "oracle/system/files.h"

#include <fmt/format.h>

namespace lockstep::fuzz {
namespace {

using oracle::Case;
using oracle::Disagreement;
using oracle::FindingKind;
using oracle::Probe;
using oracle::ProbeOptions;
using Status = Attribution::Status;

/// Each costs up to two probes, and a case is seldom the repeat of a rare bug.
constexpr size_t kMostSuspects = 6;
/// How many known bugs are taken out of one case in turn.
constexpr size_t kMostLayers = 4;
/// What needs a large module stays large, and each probe of it is slow.
constexpr uint32_t kProbesForBundle = 60;
/// What one reduction may take of a run that fails already. The share is of the time so far.
constexpr double kLeastSecondsToReduce = 15;
constexpr double kShareToReduce = 0.1;

/// A case that is not reduced shows its cause only if it is as small as one that is.
constexpr uint32_t kMostInstructionsExplained = 40;

class ProberOf final : public oracle::Prober {
public:
  using Function = std::function<Probe(const Case &, const std::string &, const ProbeOptions &)>;

  explicit ProberOf(Function function) : function_(std::move(function)) {}

  Probe probe(const Case &subject, const std::string &engine,
              const ProbeOptions &options) override {
    return function_(subject, engine, options);
  }

private:
  Function function_;
};

Status statusOf(const Finding &finding) {
  if (finding.known) {
    return Status::Known;
  }
  return finding.flaky ? Status::Flaky : Status::New;
}

/// True for a bug that has no cause to show.
bool showsCauseOf(const Ledger::Suspect &suspect, const Finding &finding, const Lab &lab) {
  if (suspect.signature.causes.empty()) {
    return true;
  }
  const Case part = failingPart(finding.subject, finding.disagreement);
  const std::string &engine = finding.disagreement.engine;
  const Cause &cause = suspect.signature.causes.front();
  // A cause is traced at the usual level where it shows there too, and so has that level's blocks.
  const SpecEdit spec(engine);
  const SpecEdit usual = spec.withoutLevel().without({"isel"});
  return reachesCause(part, engine, cause, lab) ||
         (suspect.wasSeenInEngine &&
          reachesCause(part, (spec.has("O0") ? usual.with("noopt") : usual).text(), cause, lab));
}

void stateRightOutcomes(Case &subject) {
  if (const auto answers = oracle::answer(subject)) {
    stateAnswers(subject, *answers);
  }
}

} // namespace

bool Investigator::isTimeUp() {
  return run_.deadline.isPast(earnsOvertime_ ? run_.deadline.overtimeToReduce() : 0) || isPutOff();
}

bool Investigator::isPutOff() const { return putOffAt_ && run_.deadline.elapsed() >= *putOffAt_; }

bool Investigator::isGraceOver() {
  return run_.deadline.isPast((earnsOvertime_ ? run_.deadline.overtimeToReduce() : 0) +
                              Deadline::kGraceSeconds);
}

Investigator::Base Investigator::askBase(const Case &subject, const Disagreement &disagreement) {
  if (!run_.options.base || disagreement.engine == oracle::kReferenceName) {
    return Base::NotWrong;
  }
  const Probe probe = prober_.probe(failingPart(subject, disagreement), *run_.options.base, {});
  if (probe.status != Probe::Status::Failed) {
    return Base::NotWrong;
  }
  const Disagreement &its = probe.disagreement;
  const bool isAlike =
      its.kind == disagreement.kind &&
      (its.kind == FindingKind::WrongCode ? its.got == disagreement.got
                                          : crashMessage(its) == crashMessage(disagreement));
  return isAlike ? Base::WrongAlike : Base::WrongOtherwise;
}

Investigator::Conclusion Investigator::excuse() {
  // A base that gets everything wrong would excuse everything.
  std::call_once(run_.baseChecked, [&] {
    const std::string &base = *run_.options.base;
    if (const Probe probe = prober_.probe(plainestCase(), base, {});
        probe.status == Probe::Status::Failed) {
      run_.require(fail(
          fmt::format("the base engine '{}' fails on a function that returns its argument: {}: {}",
                      base, oracle::nameOf(probe.disagreement.kind), probe.disagreement.got)));
    }
  });
  run_.statistics.addExcused();
  return {Status::Excused};
}

std::optional<Investigator::Conclusion> Investigator::recognise(const Finding &finding,
                                                                bool &isSample) {
  const Disagreement &disagreement = finding.disagreement;
  std::vector<Ledger::Suspect> suspects = run_.ledger.suspects(finding.subject, disagreement);
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  for (const Ledger::Suspect &suspect : suspects) {
    if (!confirmRepeat(finding.subject, disagreement, suspect.signature, prober_) ||
        !showsCauseOf(suspect, finding, lab_) ||
        (suspect.known && !stockFailsToo(finding.subject, disagreement, prober_))) {
      continue;
    }
    isSample = run_.repeats.affordsSample(suspect.cost) && !run_.deadline.reached();
    if (isSample) {
      return std::nullopt;
    }
    run_.ledger.countRepeat(suspect.id, disagreement.engine);
    return Conclusion{suspect.known ? Status::Known : Status::New, suspect.id, true};
  }
  // The run fails already, so a likely repeat can wait for one that has the time.
  if (!suspects.empty() && run_.out && run_.ledger.hasNewBugIn(disagreement.engine) &&
      !run_.repeats.affordsDoubt(suspects.front().cost) && run_.repeats.mayPutOff()) {
    run_.record();
    return Conclusion{Status::Unfinished, suspects.front().id, true};
  }
  return std::nullopt;
}

void Investigator::confirm(Finding &finding, const Neighbours &neighbours) {
  Probe again = tryAfresh(finding.subject, finding.disagreement, prober_);
  if (again.status == Probe::Status::Passed || again.status == Probe::Status::Unsupported) {
    const std::optional<Neighbourhood> bundle = neighbours ? neighbours() : std::nullopt;
    if (auto failing =
            bundle ? tryAsBundle(*bundle, finding.disagreement, prober_) : std::nullopt) {
      finding.subject = std::move(failing->subject);
      finding.disagreement = std::move(failing->disagreement);
      finding.remark = kNeedsBundle;
      stateRightOutcomes(finding.subject);
      finding.original = oracle::formatCase(finding.subject);
      return;
    }
  }
  if (again.status == Probe::Status::Passed) {
    again = tryRepeatedly(finding.subject, finding.disagreement, finding.engine, prober_);
  }
  if (again.status == Probe::Status::Failed) {
    finding.disagreement = again.disagreement;
  } else if (again.status == Probe::Status::Passed) {
    finding.flaky = true;
    finding.remark = kDoesNotRepeat;
  } else if (again.status == Probe::Status::Unsupported) {
    run_.require(refusesNow(finding.disagreement.engine, again.reason));
  }
}

Probe Investigator::probeUnless(const Veto &veto, const Case &subject, const std::string &engine,
                                const ProbeOptions &options) {
  Probe result = prober_.probe(subject, engine, options);
  const bool hasDrifted =
      result.status == Probe::Status::Failed && veto && veto(subject, result.disagreement);
  return hasDrifted ? Probe{.status = Probe::Status::Rejected} : result;
}

void Investigator::shrink(Finding &finding, const Veto &veto) {
  const ReduceOptions options{.maxProbes = finding.remark == kNeedsBundle
                                               ? kProbesForBundle
                                               : ReduceOptions::kDefaultProbes,
                              .shouldStop = [this] { return isTimeUp(); }};
  // Probes share a worker for speed. If that misled the reducer, it starts again without.
  for (const bool alwaysFresh : {false, true}) {
    ProberOf prober([&](const Case &subject, const std::string &engine, ProbeOptions options) {
      options.freshWorker |= alwaysFresh;
      return probeUnless(veto, subject, engine, options);
    });
    worker_.abandonWhen([this] { return isTimeUp(); });
    Reduced reduced = reduce(finding.subject, finding.disagreement, prober, options);
    const bool wasCutShort = isTimeUp();
    worker_.abandonWhen([this] { return isGraceOver(); });
    if (isPutOff()) {
      finding.reduced = false;
      return;
    }
    const Probe again = tryAfresh(reduced.subject, reduced.disagreement, prober_);
    if (again.status == Probe::Status::Failed) {
      finding.subject = std::move(reduced.subject);
      finding.disagreement = again.disagreement;
      finding.reduced = reduced.finished && !wasCutShort;
      return;
    }
  }
}

void Investigator::describe(Finding &finding) {
  if (finding.disagreement.engine != oracle::kReferenceName) {
    finding.blame = blame(finding.subject, finding.disagreement, finding.engine, prober_);
  }
  finding.sign();
  if (!isGraceOver()) {
    measureConstant(finding.signature, finding.subject, finding.disagreement, prober_);
  }
}

void Investigator::widen(Finding &finding, const Veto &veto) {
  ProberOf prober(std::bind_front(&Investigator::probeUnless, this, std::cref(veto)));
  std::optional<Reduced> ordinary = makeOrdinary(finding.subject, finding.disagreement, prober);
  if (!ordinary) {
    return;
  }
  const Probe again = tryAfresh(ordinary->subject, ordinary->disagreement, prober_);
  if (again.status == Probe::Status::Failed &&
      blame(ordinary->subject, again.disagreement, finding.engine, prober_).culprit ==
          finding.blame.culprit) {
    narrowest_ = {std::exchange(finding.subject, std::move(ordinary->subject)),
                  std::exchange(finding.disagreement, again.disagreement)};
    BugSignature wide = signatureOf(finding.subject, finding.disagreement, finding.blame.culprit);
    measureConstant(wide, finding.subject, finding.disagreement, prober_);
    finding.signature.ordinaryKey = wide.shapeKey();
  }
}

void Investigator::analyse(Finding &finding, const Veto &veto) {
  narrowest_.reset();
  shrink(finding, veto);
  // Nobody would read the blame, and each probe of a large hang takes seconds.
  if (!finding.reduced && isPutOff()) {
    return;
  }
  describe(finding);
  if (finding.reduced && finding.remark.empty() &&
      finding.disagreement.engine != oracle::kReferenceName) {
    widen(finding, veto);
    explain(finding, run_.engines.infos(), run_.evidence, lab_);
  }
}

KnownFindings::Match Investigator::identify(Finding &finding, Veto veto) {
  if (!run_.options.reduces || run_.known.holds(finding.subject)) {
    describe(finding);
    if (!run_.options.reduces && finding.instructions() <= kMostInstructionsExplained) {
      explain(finding, run_.engines.infos(), run_.evidence, lab_);
    }
    const KnownFindings::Match match = run_.known.match(finding, lab_);
    finding.reduced = match.known != nullptr;
    if (finding.reduced || !run_.options.reduces) {
      return match;
    }
  }
  const Finding found = finding;
  analyse(finding, veto);
  const KnownFindings::Match match = run_.known.match(finding, lab_);
  if (match.known == nullptr) {
    return match;
  }
  // Reduction may have slid from a new bug into the known one. If so, it is done again and kept
  // away.
  const BugSignature bucket = finding.signature.atAnyWidth();
  const auto looksKnown = [&](const Case &subject, const Disagreement &disagreement) {
    return (bucket.constant.empty() || mayRepeat(subject, disagreement, bucket)) &&
           (!match.known->isBuiltIn || stockFailsToo(subject, disagreement, prober_));
  };
  if (looksKnown(found.subject, found.disagreement)) {
    return match;
  }
  finding = found;
  analyse(finding, [&](const Case &subject, const Disagreement &disagreement) {
    return looksKnown(subject, disagreement) || (veto && veto(subject, disagreement));
  });
  return run_.known.match(finding, lab_);
}

Investigator::Conclusion Investigator::publish(Finding finding) {
  const Status status = statusOf(finding);
  const std::string title = finding.title;
  const Ledger::Entry entry = run_.ledger.add(std::move(finding), run_.deadline.elapsed());
  if (run_.archive && entry.isSmallest &&
      !run_.require(run_.archive->publish(entry.id, worker_, lab_))) {
    return {Status::Unfinished};
  }
  if (run_.archive && entry.isNewBug) {
    run_.progress.note(fmt::format("{}: {}", status == Status::Known ? "known" : "found", title));
  }
  if (run_.options.failsFast && hasFailingFinding(run_.summary(), run_.options.policy)) {
    run_.hasFailedFast = true;
    run_.deadline.halt();
  }
  return {status, entry.id, !entry.isNewBug};
}

void Investigator::signAsUnreduced(Finding &finding) {
  // Probes that were abandoned have said nothing about the engine.
  finding.blame = isGraceOver() ? Blame() : finding.blame;
  // The hash keeps it from being taken for what another run had to leave.
  if (finding.remark.empty()) {
    finding.remark = fmt::format("{} (case {})", kNotReduced, oracle::shortHash(finding.original));
  }
  finding.reduced = false;
  finding.witness.reset();
  finding.suspects.clear();
  finding.sign();
}

void Investigator::name(Finding &finding, const KnownFindings::Match &match) {
  const BugSignature &signature = finding.signature;
  finding.id = match.isLookalike ? otherIdFor(signature, "not the known one") : idFor(signature);
  if (run_.ledger.holdsAnotherCause(finding)) {
    finding.id = otherIdFor(signature, signature.summary());
  }
  if (match.known != nullptr) {
    finding.known = true;
    finding.knownAs = match.known->cause.empty() ? match.known->name : match.known->cause;
    finding.link = match.known->link;
    // A known case itself is not looked into, and its entry says which selector is really at fault.
    const auto isSelector = [](const std::string &blamed) { return blamed.starts_with("codegen"); };
    if (!finding.witness && isSelector(finding.blame.culprit) && isSelector(match.known->blame)) {
      finding.blame.culprit = match.known->blame;
    }
  }
  entitle(finding);
}

Investigator::Conclusion Investigator::examine(Finding finding, Base base,
                                               const Neighbours &neighbours) {
  narrowest_.reset();
  const double start = run_.deadline.elapsed();
  const std::string engine = finding.disagreement.engine;
  if (finding.disagreement.kind == FindingKind::WrongExpectation) {
    finding.remark = finding.failingCall() + " " + finding.disagreement.expected;
  } else {
    stateRightOutcomes(finding.subject);
    confirm(finding, neighbours);
  }
  const Finding found = finding;
  finding.sign();
  if (finding.remark == kNeedsBundle) {
    base = askBase(finding.subject, finding.disagreement);
  }
  KnownFindings::Match match;
  if (base == Base::WrongAlike) {
    return excuse();
  }
  if (finding.remark.empty() ||
      (finding.remark == kNeedsBundle && !run_.ledger.has(idFor(finding.signature)))) {
    // Or the case would drift towards a bug that the base has too.
    const auto isWrongInBase = [&](const Case &subject, const Disagreement &disagreement) {
      return askBase(subject, disagreement) != Base::NotWrong;
    };
    match = identify(finding, base == Base::NotWrong ? Veto(isWrongInBase) : Veto());
  } else {
    match = run_.known.match(finding, lab_);
  }
  if (base != Base::NotWrong && askBase(finding.subject, finding.disagreement) != Base::NotWrong) {
    return excuse();
  }
  // What the end of the run cut short would get a bucket of its own whatever its cause.
  const bool isCutShort = isGraceOver() || (isTimeUp() && !finding.reduced && !finding.flaky);
  if (isCutShort && (match.known == nullptr || isPutOff())) {
    if (run_.ledger.hasNewBugIn(engine)) {
      return {Status::Unfinished};
    }
    signAsUnreduced(finding);
  }
  name(finding, match);
  if (run_.out && finding.reduced && finding.remark.empty() && run_.ledger.wouldKeep(finding)) {
    const Reduced narrow = narrowest_.value_or(Reduced{finding.subject, finding.disagreement});
    measureReach(finding.signature, narrow.subject, narrow.disagreement, prober_);
    finding.signature.isReachMeasured = !isGraceOver();
  }
  finding.cost = run_.deadline.elapsed() - start;
  std::optional<Case> rest;
  if (finding.known) {
    rest =
        withoutSuspects(found.subject, found.disagreement, finding.signature.atAnyWidth(), prober_);
  }
  Conclusion conclusion = publish(std::move(finding));
  conclusion.rest = std::move(rest);
  return conclusion;
}

Investigator::Conclusion Investigator::conclude(Finding finding, const Neighbours &neighbours,
                                                bool &isSample) {
  const std::string engine = finding.disagreement.engine;
  earnsOvertime_ = run_.hangsOn(engine) && (run_.options.base || run_.known.mayMatch(finding));
  putOffAt_.reset();
  // The run fails already, and there are always more cases, so one must not hold it up for long.
  if (run_.options.seconds && !run_.source.size() && run_.ledger.hasNewBugIn(engine)) {
    const double now = run_.deadline.elapsed();
    putOffAt_ = now + std::max(kLeastSecondsToReduce, kShareToReduce * now);
  }
  run_.statistics.beginDisagreement(engine);
  // First of all, so that it is not lost should Lockstep itself die of the case.
  const auto kept = run_.keepUnreduced(finding.original, engine);
  const Base base = askBase(finding.subject, finding.disagreement);
  std::optional<Conclusion> conclusion;
  if (base == Base::WrongAlike) {
    conclusion = excuse();
  } else if (run_.options.seconds && base == Base::NotWrong) {
    conclusion = recognise(finding, isSample);
  }
  const bool isExamined = !conclusion;
  if (isExamined) {
    run_.record();
    const bool canWait = isTimeUp() && run_.ledger.hasNewBugIn(engine);
    conclusion =
        canWait ? Conclusion{Status::Unfinished} : examine(std::move(finding), base, neighbours);
  }
  if (conclusion->status != Status::Unfinished) {
    run_.statistics.finishDisagreement(engine);
    if (isExamined) {
      run_.record();
    }
    if (kept) {
      run_.out->withdraw(*kept);
    }
  }
  return *std::move(conclusion);
}

std::vector<Attribution> Investigator::investigate(Finding finding, double spentSeconds,
                                                   const Neighbours &neighbours) {
  worker_.abandonWhen([this] { return isGraceOver(); });
  std::vector<Attribution> attributions;
  while (attributions.size() < kMostLayers) {
    const double start = run_.deadline.elapsed();
    bool isSample = false;
    Conclusion conclusion =
        conclude(finding, attributions.empty() ? neighbours : nullptr, isSample);
    const double seconds = run_.deadline.elapsed() - start;
    if (needsWiderIr(finding.subject)) {
      run_.repeats.chargeWiderIr(seconds + spentSeconds);
    }
    if (conclusion.isRepeat) {
      const double toMeet = std::exchange(spentSeconds, 0);
      run_.repeats.charge(seconds + toMeet);
      run_.repeats.chargeSample(isSample ? seconds : 0);
      run_.ledger.chargeRepeat(conclusion.id, isSample ? toMeet : seconds + toMeet);
    }
    attributions.push_back(
        {finding.disagreement, conclusion.status, conclusion.id, conclusion.isRepeat});
    const Probe rest = conclusion.rest
                           ? prober_.probe(*conclusion.rest, finding.disagreement.engine, {})
                           : Probe();
    if (rest.status != Probe::Status::Failed) {
      break;
    }
    finding.subject = *std::move(conclusion.rest);
    finding.disagreement = rest.disagreement;
    finding.original = oracle::formatCase(finding.subject);
  }
  return attributions;
}

} // namespace lockstep::fuzz
