#include "fuzz/campaign/job.h"

#include "fuzz/campaign/investigator.h"
#include "fuzz/guided/guide.h"
#include "fuzz/store/files.h"
#include "oracle/case/case_file.h"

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

class Job {
public:
  Job(RunState &run, oracle::Worker &worker)
      : run_(run), worker_(worker), investigator_(run, worker),
        smallestBatch_(run.engines.startsCompilers() ? kSmallestBundle : 1) {}

  void run() {
    const uint64_t size = run_.source.size().value_or(std::numeric_limits<uint64_t>::max());
    while (!run_.deadline.reached()) {
      const uint64_t left = size - std::min(size, run_.nextPosition.load());
      const uint64_t count = std::max(
          std::clamp<uint64_t>(left / (kLastBatchesPerJob * run_.options.jobs), 1, batchSize_),
          std::min(smallestBatch_, left / run_.options.jobs));
      const uint64_t first = run_.nextPosition.fetch_add(count);
      if (first >= size) {
        return;
      }
      checkRange(first, std::min(size, first + count));
    }
  }

private:
  void checkRange(uint64_t next, uint64_t end) {
    while (next < end && !run_.deadline.reached()) {
      const double start = run_.deadline.elapsed();
      worker_.abandonWhen([this] { return run_.deadline.reached(); });
      const std::vector<CheckedCase> cases =
          worker_.check(next, static_cast<uint32_t>(end - next), steering());
      const double seconds = run_.deadline.elapsed() - start;
      adaptBatchSize(cases.size(), seconds);
      secondsPerEngineSecond_ = seconds / engineSecondsOf(cases);
      run_.statistics.add(cases);
      worker_.abandonWhen([this] { return run_.deadline.graceOver(); });
      for (const CheckedCase &checked : cases) {
        conclude(checked);
      }
      next += cases.size();
    }
  }

  std::string steering() const {
    const bool steers = run_.options.seconds && run_.repeats.callsForSteering();
    std::string profile = steers ? run_.ledger.steering() : "";
    Guide *guide = run_.options.guide;
    return guide != nullptr ? encodePlan(guide->plan(std::move(profile))) : profile;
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

  void conclude(const CheckedCase &checked) {
    std::vector<Attribution> attributions;
    if (checked.error) {
      run_.reportError(describeAt(nameOf(checked), *checked.error));
    } else if (!checked.text.empty() && run_.options.investigates) {
      attributions = investigateAll(checked);
    }
    if (run_.options.guide != nullptr) {
      run_.require(run_.options.guide->learn(checked, attributions, *run_.out));
    }
    if (run_.options.observer) {
      run_.options.observer(checked, attributions, worker_);
    }
  }

  std::vector<Attribution> investigateAll(const CheckedCase &checked) {
    const std::string name = nameOf(checked);
    const Result<oracle::Case> subject = oracle::parseCase(checked.text);
    if (!subject) {
      run_.reportError(describeAt(name + ", written as .lir", subject.error()));
      return {};
    }
    std::vector<Attribution> attributions;
    const auto investigate = [&](const Disagreement &disagreement, bool alone, double seconds) {
      Finding finding{.subject = *subject,
                      .disagreement = disagreement,
                      .engine = run_.engines.infoOf(disagreement.engine),
                      .original = checked.text,
                      .source = name,
                      .position = checked.position};
      if (!alone) {
        keepOnlyFunctionOf(finding);
      }
      attributions.push_back(investigator_.investigate(std::move(finding), seconds));
      run_.statistics.add(attributions.back());
    };
    for (const oracle::EngineVerdict &verdict : checked.verdict.engines) {
      const size_t count = verdict.disagreements.size();
      for (size_t index = 0; index < count && (index == 0 || run_.options.everyFunction); ++index) {
        investigate(verdict.disagreements[index], index == 0,
                    index == 0 ? verdict.cpuSeconds * secondsPerEngineSecond_ : 0);
      }
    }
    for (const Disagreement &disagreement : checked.verdict.reference) {
      investigate(disagreement, checked.verdict.reference.size() == 1, 0);
    }
    return attributions;
  }

  RunState &run_;
  oracle::Worker &worker_;
  Investigator investigator_;
  uint64_t smallestBatch_;
  uint64_t batchSize_ = 1;
  /// In the last batch. It spreads load, generation and a new worker's start over the verdicts.
  double secondsPerEngineSecond_ = 1;
};

} // namespace

void runJob(RunState &run, oracle::Worker &worker) { Job(run, worker).run(); }

} // namespace lockstep::fuzz
