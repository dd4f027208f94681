#include "fuzz/campaign/run_state.h"

#include "fuzz/guided/guide.h"
#include "fuzz/store/json.h"
#include "fuzz/store/version.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>

namespace lockstep::fuzz {
namespace {

/// Later points lie further apart, so that a run of a month has about a thousand.
constexpr double kTimelineGrowth = 1.01;

/// A source without end could go on failing for as long.
constexpr size_t kMostErrors = 100;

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

RunState::RunState(const oracle::EngineRegistry &registry, const oracle::CaseSource &source,
                   const CampaignOptions &options, EngineSet engines,
                   std::unique_ptr<OutFolder> out)
    : source(source), options(options), engines(std::move(engines)), out(std::move(out)),
      deadline(options.seconds, options.isWindingUp, options.secondsSpent),
      repeats(deadline, options.jobs), statistics(options.engines, this->engines.pairs()),
      compilers(registry, options.tracesFindings), known(options.known, evidence),
      progress(source.size(), options.seconds), refusals(source, options), corpus(options.corpus),
      cpuAtStart_(cpuSecondsSoFar()), record_{.lockstep = versionLine(),
                                              .arguments = options.arguments,
                                              .startSeconds = std::time(nullptr)} {
  if (this->out) {
    archive.emplace(*this->out, ledger, this->engines);
  }
}

Summary RunState::summary() const {
  Summary summary = statistics.summary();
  for (EngineTally &tally : summary.engines) {
    tally.emulatorFaults = engines.infoOf(tally.spec).emulatorFaults;
  }
  summary.findings = ledger.rows();
  summary.wallSeconds = deadline.elapsed();
  summary.repeatShare = repeats.share();
  summary.interrupted = deadline.interrupted();
  summary.notRun = source.size().value_or(summary.programs) - summary.programs;
  summary.seed = options.seed;
  if (options.guide != nullptr) {
    summary.compilers = options.guide->tallies();
  }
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
  if (statistics.addError(std::move(message)) == kMostErrors && !source.size()) {
    require(fail(fmt::format("stopped after {} errors", kMostErrors)));
  }
}

bool RunState::require(const Result<void> &done) {
  if (!done && !hasGivenUp_.exchange(true)) {
    reportError(done.error().message);
    deadline.halt();
  }
  return done.has_value();
}

bool RunState::hangsOn(const std::string &engine) const {
  return !hasGivenUp_ && options.policy.failsOn(engine) && !ledger.hasNewBugIn(engine);
}

std::optional<std::filesystem::path> RunState::keepUnreduced(std::string_view text,
                                                             std::string_view engine) {
  if (!out) {
    return std::nullopt;
  }
  const Result<std::filesystem::path> kept = out->keepUnreduced(text, engine);
  if (!kept) {
    require(std::unexpected(kept.error()));
    return std::nullopt;
  }
  return *kept;
}

Summary RunState::finish() {
  if (options.guide != nullptr) {
    options.guide->countPasses();
  }
  const auto amended = [&] {
    Summary result = summary();
    if (options.amend) {
      options.amend(result);
    }
    return result;
  };
  record_.finished = true;
  record_.shortfalls = judgeRun(amended(), options.policy).shortfalls;
  record();
  // Writing the record may have failed.
  return amended();
}

void RunState::record() {
  if (!out) {
    return;
  }
  const std::scoped_lock lock(recordMutex_);
  record_.summary = summary();
  record_.coverage = statistics.coverage();
  const TimelinePoint now{record_.summary.wallSeconds, record_.summary.programs,
                          record_.summary.instructions, blocksReachedIn(record_.summary.compilers)};
  std::vector<TimelinePoint> &timeline = record_.timeline;
  if (record_.finished || timeline.empty() ||
      now.seconds > timeline.back().seconds * kTimelineGrowth) {
    timeline.push_back(now);
  }
  require(out->recordRun(runRecordJson(record_)));
}

} // namespace lockstep::fuzz
