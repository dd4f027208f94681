#include "fuzz/campaign/run_state.h"

#include "fuzz/store/json.h"

#include <sys/resource.h>

#include <algorithm>
#include <ctime>

namespace lockstep::fuzz {
namespace {

/// Later points lie further apart, so that a run of a month has about a thousand.
constexpr double kTimelineGrowth = 1.01;

/// Of this process, and of the workers that have ended.
double cpuSecondsSoFar() {
  constexpr double kMicrosecond = 1e-6;
  double seconds = 0;
  for (const auto whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(whose, &usage);
    for (const timeval &time : {usage.ru_utime, usage.ru_stime}) {
      seconds +=
          static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * kMicrosecond;
    }
  }
  return seconds;
}

} // namespace

RunState::RunState(const oracle::CaseSource &source, const CampaignOptions &options,
                   EngineSet engines, std::unique_ptr<OutFolder> out)
    : source(source), options(options), engines(std::move(engines)), out(std::move(out)),
      deadline(options.seconds), repeats(deadline, options.jobs),
      statistics(options.engines, this->engines.pairs()), known(options.known),
      progress(source.size(), options.seconds), cpuAtStart_(cpuSecondsSoFar()),
      record_{.arguments = options.arguments, .startSeconds = std::time(nullptr)} {
  if (this->out) {
    archive.emplace(*this->out, ledger, this->engines);
  }
}

Summary RunState::summary() const {
  Summary summary = statistics.summary();
  summary.findings = ledger.rows();
  summary.wallSeconds = deadline.elapsed();
  summary.repeatShare = repeats.share();
  summary.interrupted = deadline.interrupted();
  summary.notRun = source.size().value_or(summary.programs) - summary.programs;
  summary.seed = options.seed;
  // A worker's time is counted only when it has ended. Until then the engines' is a lower bound.
  double inEngines = 0;
  for (const EngineTally &tally : summary.engines) {
    inEngines += tally.cpuSeconds;
  }
  summary.cpuSeconds = std::max(cpuSecondsSoFar() - cpuAtStart_, inEngines);
  return summary;
}

void RunState::reportError(std::string message) {
  progress.note("lockstep: " + message);
  // A source without end could go on failing for as long.
  if (!statistics.addError(std::move(message)) && !source.size()) {
    deadline.halt();
  }
}

bool RunState::require(const Result<void> &written) {
  if (!written && !cannotWrite_.exchange(true)) {
    reportError(written.error().message);
    deadline.halt();
  }
  return written.has_value();
}

void RunState::record(bool finished) {
  if (!out) {
    return;
  }
  const std::scoped_lock lock(recordMutex_);
  record_.finished = finished;
  record_.summary = summary();
  record_.coverage = statistics.coverage();
  const TimelinePoint now{record_.summary.wallSeconds, record_.summary.programs,
                          record_.summary.instructions};
  std::vector<TimelinePoint> &timeline = record_.timeline;
  if (finished || timeline.empty() || now.seconds > timeline.back().seconds * kTimelineGrowth) {
    timeline.push_back(now);
  }
  require(out->recordRun(runRecordJson(record_)));
}

} // namespace lockstep::fuzz
