#include "fuzz/campaign/job.h"

#include "fuzz/campaign/investigator.h"
#include "fuzz/guided/guide.h"
#include "fuzz/store/files.h"
#include "oracle/case/case_file.h"
#include "oracle/case/llvm_case.h"
#include "oracle/judge/state_answers.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace lockstep::fuzz {
namespace {

using oracle::CheckedCase;
using oracle::Disagreement;

/// Long enough to hide the cost of a message, and short enough for live progress.
constexpr double kBatchSeconds = 0.1;
constexpr uint64_t kLargestBatch = 1024;
/// A command-line compiler gets a batch in one process, whose start costs as much as several cases.
constexpr uint64_t kSmallestBundle = 32;
/// Near the end batches shrink, so that the jobs finish together.
constexpr uint64_t kLastBatchesPerJob = 4;
/// A batch that takes so many times as long as any before it may have met a hang.
constexpr double kStallFactor = 3;

/// A probe names only the first call that fails, so any other needs a case of its own.
void keepOnlyFunctionOf(Finding &finding) {
  std::vector<oracle::Call> &calls = finding.subject.calls;
  std::optional<uint32_t> &position = finding.disagreement.call;
  if (!position || *position >= calls.size()) {
    return;
  }
  const oracle::Call failing = calls[*position];
  const auto isOther = [&](const oracle::Call &call) {
    return call.race != failing.race || (call.race == 0 && call.function != failing.function);
  };
  *position -= std::count_if(calls.begin(), calls.begin() + *position, isOther);
  std::erase_if(calls, isOther);
  std::erase_if(finding.subject.claims,
                [&](const oracle::RaceClaim &claim) { return claim.race != failing.race; });
}

/// Of many mutants that only share a case to save time, keeps the one that fails, if it still
/// does by itself. Every later step would otherwise pay for them all.
void cutOutFailingFunction(Finding &finding, oracle::Prober &prober) {
  Result<oracle::Case> cut =
      oracle::cutOut(finding.subject, finding.subject.calls[*finding.disagreement.call].function);
  if (!cut || cut->calls.empty()) {
    return;
  }
  oracle::Probe probe = prober.probe(*cut, finding.disagreement.engine, {});
  if (probe.status == oracle::Probe::Status::Failed) {
    oracle::stateChosenResults(*cut, oracle::answerDefinedCalls(*cut));
    finding.subject = *cut;
    finding.disagreement = std::move(probe.disagreement);
    finding.original = oracle::formatCase(*cut);
  }
}

/// Never zero.
double engineSecondsOf(const std::vector<CheckedCase> &cases) {
  double seconds = std::numeric_limits<double>::epsilon();
  for (const CheckedCase &checked : cases) {
    for (const oracle::EngineVerdict &verdict : checked.verdict.engines) {
      seconds += verdict.cpuSeconds;
    }
  }
  return seconds;
}

Result<void> machineFailureIn(const CheckedCase &checked) {
  for (const oracle::EngineVerdict &verdict : checked.verdict.engines) {
    if (verdict.machineFailed) {
      return fail(*verdict.unsupported);
    }
  }
  return {};
}

class Job {
public:
  Job(RunState &run, oracle::Worker &worker)
      : run_(run), worker_(worker), prober_(run, worker), investigator_(run, worker, prober_),
        smallestBatch_(run.engines.startsCompilers() && !run.options.casesAreLarge ? kSmallestBundle
                                                                                   : 1) {}

  void run() {
    const uint64_t size = run_.source.size().value_or(std::numeric_limits<uint64_t>::max());
    while (!run_.deadline.reached()) {
      const bool hasRunCases = longestBatch_ != 0;
      if (hasRunCases || run_.options.probesComeFirst) {
        lookIntoWhatIsDue();
      }
      const uint64_t count = nextBatchSize(size - std::min(size, run_.nextPosition.load()));
      const uint64_t first = run_.nextPosition.fetch_add(count);
      if (first >= size) {
        break;
      }
      checkRange(first, std::min(size, first + count));
    }
    while (const std::optional<QueuedProbe> left = run_.probes.takeAny()) {
      lookInto(*left);
    }
  }

private:
  void lookIntoWhatIsDue() {
    if (const std::optional<QueuedProbe> due = run_.probes.takeDue(run_.deadline.elapsed())) {
      lookInto(*due);
    }
  }

  /// One that there is no time for is kept, and counts as unreduced.
  void lookInto(const QueuedProbe &failed) {
    const double start = run_.deadline.elapsed();
    Result<oracle::Case> subject = oracle::parseCase(failed.text);
    oracle::Probe probe{.status = oracle::Probe::Status::Rejected};
    if (subject && (!run_.deadline.reached() || run_.hangsOn(failed.engine))) {
      worker_.abandonWhen([this] { return run_.deadline.isPast(run_.deadline.overtime()); });
      probe = prober_.probe(*subject, failed.engine, {});
    }
    if (probe.status == oracle::Probe::Status::Failed) {
      if (!failed.note.empty()) {
        run_.progress.note("lockstep: " + failed.note);
      }
      Finding finding{.subject = *std::move(subject),
                      .disagreement = probe.disagreement,
                      .engine = run_.engines.infoOf(failed.engine),
                      .original = failed.text,
                      .source = fmt::format("the probe '{}'", failed.name)};
      investigator_.investigate(std::move(finding), probe.cpuSeconds, nullptr);
    } else if (probe.status == oracle::Probe::Status::Rejected && !run_.hasFailedFast) {
      run_.statistics.beginDisagreement(failed.engine);
      run_.keepUnreduced(failed.text, failed.engine);
    }
    run_.probes.finish(run_.deadline.elapsed() - start);
  }

  uint64_t nextBatchSize(uint64_t left) const {
    // What is compiled together can decide what is found, which a seed must fix.
    if (smallestBatch_ > 1 && run_.options.seed && !run_.options.seconds) {
      return smallestBatch_;
    }
    return std::max(
        std::clamp<uint64_t>(left / (kLastBatchesPerJob * run_.options.jobs), 1, batchSize_),
        std::min(smallestBatch_, left / run_.options.jobs));
  }

  /// Gives up on the cases at the end of the run, unless an engine seems to hang on one.
  std::vector<CheckedCase> check(uint64_t first, uint64_t end) {
    const double start = run_.deadline.elapsed();
    const double usual =
        std::max(run_.options.limits.hangSeconds / 2, kStallFactor * longestBatch_);
    std::optional<bool> isStalled;
    bool wasAbandoned = false;
    worker_.abandonWhen([&] {
      if (!isStalled && run_.deadline.reached()) {
        isStalled = longestBatch_ != 0 && run_.deadline.elapsed() - start > usual &&
                    judgeRun(run_.summary(), run_.options.policy).status == kExitClean;
      }
      wasAbandoned = isStalled && run_.deadline.isPast(*isStalled ? run_.deadline.overtime() : 0);
      return wasAbandoned;
    });
    std::vector<CheckedCase> cases =
        worker_.check(first, static_cast<uint32_t>(end - first), steering_);
    worker_.abandonWhen([this] { return run_.deadline.isPast(Deadline::kGraceSeconds); });
    const double seconds = run_.deadline.elapsed() - start;
    if (wasAbandoned && *isStalled && cases.size() < end - first) {
      run_.reportError(fmt::format("the run ended after waiting {:.0f}s for {}; an engine may hang",
                                   seconds, run_.source.nameOf(first + cases.size())));
    }
    longestBatch_ = std::max(longestBatch_, seconds);
    adaptBatchSize(cases.size(), seconds);
    secondsPerEngineSecond_ = seconds / engineSecondsOf(cases);
    return cases;
  }

  void checkRange(uint64_t next, uint64_t end) {
    while (next < end && !run_.deadline.reached()) {
      steering_ = steering(end - next);
      std::vector<CheckedCase> cases = check(next, end);
      run_.statistics.add(cases);
      for (const CheckedCase &checked : cases) {
        run_.require(machineFailureIn(checked));
      }
      run_.require(run_.refusals.review(cases, steering_, prober_));
      for (CheckedCase &checked : cases) {
        conclude(checked);
      }
      next += cases.size();
    }
  }

  std::string steering(uint32_t cases) const {
    const auto berthFor = [this](double seconds) { return run_.repeats.berthFor(seconds); };
    oracle::Profile avoided = run_.ledger.steering(berthFor);
    if (!run_.repeats.affordsWiderIr()) {
      avoided.add({.lacking = {oracle::Ability::WiderIr}});
    }
    std::string profile = run_.options.seconds ? formatProfile(avoided) : "";
    Guide *guide = run_.options.guide;
    return guide != nullptr ? encodePlan(guide->plan(std::move(profile), cases)) : profile;
  }

  std::string nameOf(const CheckedCase &checked) const {
    const std::string name = run_.source.nameOf(checked.position);
    return checked.census.generator.empty() ? name : name + ", made by " + checked.census.generator;
  }

  void adaptBatchSize(size_t cases, double seconds) {
    const auto fitting =
        static_cast<uint64_t>(static_cast<double>(cases) * kBatchSeconds / seconds);
    batchSize_ = std::clamp<uint64_t>(fitting, 1, std::min(2 * batchSize_, kLargestBatch));
  }

  void reviewCorpusFile(const CheckedCase &checked) {
    if (const std::optional<std::string> line = run_.corpus.review(checked)) {
      run_.progress.note("lockstep: warning: " + *line);
      run_.statistics.addSkippedFile(*line);
      if (run_.corpus.ranNone()) {
        run_.require(fail("no file of the corpus could be run"));
      }
    }
  }

  void conclude(CheckedCase &checked) {
    reviewCorpusFile(checked);
    if (!checked.error && run_.probes.awaitsCase()) {
      if (const auto made = run_.source.make(checked.position, steering_)) {
        run_.probes.meet(made->subject);
      }
    }
    if (run_.options.sift) {
      run_.options.sift(checked, prober_);
    }
    std::vector<Attribution> attributions;
    if (checked.error) {
      run_.reportError(describeAt(nameOf(checked), *checked.error));
    } else if (!checked.text.empty() && !run_.hasFailedFast) {
      attributions = investigateAll(checked);
    }
    if (run_.options.guide != nullptr) {
      run_.require(run_.options.guide->learn(checked, attributions, *run_.out));
    }
    if (run_.options.observer) {
      run_.options.observer(checked, attributions, prober_);
    }
  }

  std::optional<Neighbourhood> neighboursOf(uint64_t own,
                                            std::span<const uint64_t> positions) const {
    Neighbourhood neighbours;
    for (const uint64_t position : positions) {
      Result<oracle::SourcedCase> made = run_.source.make(position, steering_);
      if (!made) {
        return std::nullopt;
      }
      neighbours.own = position == own ? neighbours.cases.size() : neighbours.own;
      neighbours.cases.push_back(std::move(made->subject));
    }
    return positions.empty() ? std::nullopt : std::optional(std::move(neighbours));
  }

  std::vector<Attribution> investigateAll(const CheckedCase &checked) {
    const std::string name = nameOf(checked);
    const Result<oracle::Case> subject = oracle::parseCase(checked.text);
    if (!subject) {
      run_.reportError(describeAt(name + ", written as text", subject.error()));
      return {};
    }
    std::vector<Attribution> attributions;
    const bool isBatch = subject->llvm && checked.tally.mutants > 1;
    const auto investigate = [&](const Disagreement &disagreement, bool alone, double seconds,
                                 std::span<const uint64_t> bundle) {
      Finding finding{.subject = *subject,
                      .disagreement = disagreement,
                      .engine = run_.engines.infoOf(disagreement.engine),
                      .original = checked.text,
                      .source = name,
                      .position = checked.position};
      if (!alone) {
        keepOnlyFunctionOf(finding);
      }
      if (isBatch && disagreement.call && disagreement.engine != oracle::kReferenceName) {
        cutOutFailingFunction(finding, prober_);
      }
      const std::vector<Attribution> found = investigator_.investigate(
          std::move(finding), seconds, [&] { return neighboursOf(checked.position, bundle); });
      attributions.insert(attributions.end(), found.begin(), found.end());
      // Once the case is kept for later, it must stay kept.
      return std::ranges::any_of(found, [&](const Attribution &each) {
        return each.status == Attribution::Status::Unfinished ||
               (each.status == Attribution::Status::New && !run_.options.everyFunction);
      });
    };
    for (const oracle::EngineVerdict &verdict : checked.verdict.engines) {
      double seconds = verdict.cpuSeconds * secondsPerEngineSecond_;
      // A failure that is known or excused says nothing of the case's other functions.
      for (const Disagreement &disagreement : verdict.disagreements) {
        const bool isFirst = &disagreement == &verdict.disagreements.front() && !run_.options.sift;
        if (investigate(disagreement, isFirst, std::exchange(seconds, 0), verdict.bundle)) {
          break;
        }
      }
    }
    for (const Disagreement &disagreement : checked.verdict.reference) {
      investigate(disagreement, checked.verdict.reference.size() == 1, 0, {});
    }
    return attributions;
  }

  RunState &run_;
  oracle::Worker &worker_;
  JobProber prober_;
  Investigator investigator_;
  uint64_t smallestBatch_;
  uint64_t batchSize_ = 1;
  /// In seconds.
  double longestBatch_ = 0;
  /// Of the batch in hand.
  std::string steering_;
  /// In the last batch. It spreads load, generation and a new worker's start over the verdicts.
  double secondsPerEngineSecond_ = 1;
};

} // namespace

void runJob(RunState &run, oracle::Worker &worker) { Job(run, worker).run(); }

} // namespace lockstep::fuzz
