#include "fuzz/campaign/investigator.h"

#include "fuzz/blame/blame.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/reducer.h"
#include "fuzz/triage/signature.h"
#include "oracle/judge/state_answers.h"

#include <fmt/format.h>

#include <functional>

namespace lockstep::fuzz {
namespace {

using oracle::Case;
using oracle::FindingKind;
using oracle::Probe;
using oracle::ProbeOptions;
using Status = Attribution::Status;

/// Each costs up to two probes, and a case is seldom the repeat of a rare bug.
constexpr size_t kMostSuspects = 6;

class ProberOf final : public oracle::Prober {
public:
  using Function = std::function<Probe(const Case &, const std::string &, const ProbeOptions &)>;

  explicit ProberOf(Function function) : function_(std::move(function)) {}
  explicit ProberOf(Investigator &investigator)
      : function_(std::bind_front(&Investigator::probe, &investigator)) {}

  Probe probe(const Case &subject, const std::string &engine,
              const ProbeOptions &options) override {
    return function_(subject, engine, options);
  }

private:
  Function function_;
};

/// For a finding that has no shape to go by.
void signWithMessage(Finding &finding, std::string message) {
  finding.signature = {.engine = finding.disagreement.engine,
                       .kind = finding.disagreement.kind,
                       .message = std::move(message)};
}

Status statusOf(const Finding &finding) {
  if (finding.known) {
    return Status::Known;
  }
  return finding.flaky ? Status::Flaky : Status::New;
}

} // namespace

Probe Investigator::probe(const Case &subject, const std::string &engine,
                          const ProbeOptions &options) {
  Probe result = worker_.probe(subject, engine, options);
  run_.statistics.addProbe(engine, result.cpuSeconds);
  return result;
}

Probe Investigator::confirm(const Case &subject, const oracle::Disagreement &disagreement) {
  ProbeOptions options{.freshWorker = true};
  // The whole limit has been waited out once, for this very case.
  if (isHang(disagreement.kind)) {
    options.hangSeconds = oracle::WorkerLimits::kUsualSeconds / 4;
  }
  return probe(subject, disagreement.engine, options);
}

bool Investigator::baseIsRight(const Case &subject, const ProbeOptions &options) {
  return !run_.options.base ||
         probe(subject, *run_.options.base, options).status == Probe::Status::Passed;
}

std::optional<Investigator::Conclusion> Investigator::recognise(const Finding &finding,
                                                                bool &isSample) {
  std::vector<Ledger::Suspect> suspects =
      run_.ledger.suspects(finding.subject, finding.disagreement);
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  ProberOf prober(*this);
  for (const Ledger::Suspect &suspect : suspects) {
    if (run_.repeats.affordsDoubt(suspect.cost) &&
        !confirmRepeat(finding.subject, finding.disagreement, suspect.signature, prober)) {
      continue;
    }
    isSample = run_.repeats.affordsSample(suspect.cost) && !run_.deadline.reached();
    if (isSample) {
      break;
    }
    run_.ledger.countRepeat(suspect.id);
    return Conclusion{suspect.known ? Status::Known : Status::New, suspect.id, true};
  }
  return std::nullopt;
}

void Investigator::shrink(Finding &finding) {
  // Probes share a worker for speed. If that misled the reducer, it starts again without.
  for (const bool alwaysFresh : {false, true}) {
    ProberOf prober([&](const Case &subject, const std::string &engine, ProbeOptions options) {
      options.freshWorker |= alwaysFresh;
      Probe result = probe(subject, engine, options);
      // Or the case would drift towards a bug that the base has too.
      if (result.status == Probe::Status::Failed && engine != oracle::kReferenceName &&
          !baseIsRight(subject, options)) {
        return Probe{.status = Probe::Status::Rejected};
      }
      return result;
    });
    worker_.abandonWhen([this] { return run_.deadline.reached(); });
    Reduced reduced = reduce(finding.subject, finding.disagreement, prober,
                             {.shouldStop = [this] { return run_.deadline.reached(); }});
    const bool wasCutShort = run_.deadline.reached();
    worker_.abandonWhen([this] { return run_.deadline.graceOver(); });
    const Probe again = confirm(reduced.subject, reduced.disagreement);
    if (again.status == Probe::Status::Failed) {
      finding.subject = std::move(reduced.subject);
      finding.disagreement = again.disagreement;
      finding.reduced = reduced.finished && !wasCutShort;
      return;
    }
  }
}

/// A case that the end of the run left large would get a bucket of its own whatever its cause. It
/// waits for the next run, unless it is the only sign that an engine has a new bug.
bool Investigator::isWorthReportingUnreduced(const Finding &finding) {
  ProberOf prober(*this);
  return !run_.ledger.hasNewBugIn(finding.disagreement.engine) &&
         run_.ledger.suspects(finding.subject, finding.disagreement).empty() &&
         !run_.known.resembles(finding, prober);
}

bool Investigator::identify(Finding &finding) {
  if (finding.disagreement.kind == FindingKind::WrongExpectation) {
    signWithMessage(finding, finding.failingCall() + " " + finding.disagreement.expected);
    return true;
  }
  if (const auto answers = oracle::answer(finding.subject)) {
    stateAnswers(finding.subject, *answers);
  }
  const Probe again = confirm(finding.subject, finding.disagreement);
  if (again.status != Probe::Status::Failed) {
    finding.flaky = true;
    signWithMessage(finding, "does not repeat");
    return true;
  }
  finding.disagreement = again.disagreement;
  if (run_.known.holds(finding.subject)) {
    finding.reduced = true;
  } else if (run_.options.reduces) {
    shrink(finding);
    if (!finding.reduced && run_.deadline.reached() && !isWorthReportingUnreduced(finding)) {
      return false;
    }
  }
  ProberOf prober(*this);
  // Only a report shows what the engine's other settings do.
  if (!run_.out) {
    finding.engine.variants.clear();
  }
  if (finding.disagreement.engine != oracle::kReferenceName) {
    finding.blame = blame(finding.subject, finding.disagreement, finding.engine, prober);
  }
  finding.signature = signatureOf(finding.subject, finding.disagreement, finding.blame.culprit);
  if (run_.options.seconds && !run_.ledger.has(idFor(finding.signature))) {
    measureReach(finding.signature, finding.subject, finding.disagreement, prober);
  }
  return true;
}

Investigator::Conclusion Investigator::examine(Finding finding) {
  const double start = run_.deadline.elapsed();
  Result<std::filesystem::path> kept = fail({});
  if (run_.out) {
    kept = run_.out->keepUnreduced(finding.original, finding.disagreement.engine);
    run_.require(kept ? Result<void>() : std::unexpected(kept.error()));
  }
  if (!identify(finding)) {
    return {Status::Unfinished};
  }
  finding.id = idFor(finding.signature);
  ProberOf prober(*this);
  if (const KnownCase *known = run_.known.match(finding, prober)) {
    finding.known = true;
    finding.link = known->link;
  }
  // Probes that were abandoned have said nothing about the engine.
  if (run_.deadline.graceOver()) {
    return {Status::Unfinished};
  }

  finding.cost = run_.deadline.elapsed() - start;
  const Status status = statusOf(finding);
  const std::string title = finding.title();
  const Ledger::Entry entry = run_.ledger.add(std::move(finding), run_.deadline.elapsed());
  bool isSafe = true;
  if (run_.archive && entry.isSmallest) {
    isSafe = run_.require(run_.archive->publish(entry.id, worker_));
  }
  if (run_.archive && entry.isNewBug) {
    run_.record();
    run_.progress.note(fmt::format("{}: {}", status == Status::Known ? "known" : "found", title));
  }
  if (kept && isSafe) {
    run_.out->withdraw(*kept);
  }
  return {status, entry.id, !entry.isNewBug};
}

Attribution Investigator::investigate(Finding finding, double spentSeconds) {
  const double start = run_.deadline.elapsed();
  const oracle::Disagreement disagreement = finding.disagreement;
  std::optional<Conclusion> conclusion;
  bool isSample = false;
  if (disagreement.engine != oracle::kReferenceName && !baseIsRight(finding.subject, {})) {
    conclusion = {run_.deadline.graceOver() ? Status::Unfinished : Status::Excused};
  } else if (run_.options.seconds) {
    conclusion = recognise(finding, isSample);
  }
  if (!conclusion) {
    conclusion = examine(std::move(finding));
  }
  if (conclusion->isRepeat) {
    const double seconds = run_.deadline.elapsed() - start;
    run_.repeats.charge(seconds + spentSeconds);
    run_.repeats.chargeSample(isSample ? seconds : 0);
  }
  return {disagreement, conclusion->status, conclusion->id, conclusion->isRepeat};
}

} // namespace lockstep::fuzz
