#include "fuzz/campaign/campaign.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/wrapper_faults.h"
#include "fuzz/campaign/job.h"
#include "fuzz/campaign/refusal_watch.h"
#include "fuzz/campaign/run_state.h"
#include "fuzz/guided/guide.h"
#include "fuzz/sources/drawing_source.h"
#include "oracle/engines/llvm/drawn_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <future>

namespace lockstep::fuzz {
namespace {

using Workers = std::vector<std::unique_ptr<oracle::Worker>>;

constexpr std::chrono::milliseconds kProgressInterval(250);
constexpr uint64_t kCasesThatDrawAlike = 16;
constexpr double kRecordSeconds = 5;

Result<Workers> startWorkers(const oracle::EngineRegistry &registry, const RunState &run) {
  Guide *guide = run.options.guide;
  const oracle::WorkerSetup setup{.registry = &registry,
                                  .source = &run.source,
                                  .engines = run.options.engines,
                                  .pairs = run.engines.pairs(),
                                  .limits = run.options.limits,
                                  .checker = run.options.checker,
                                  .base = run.options.base,
                                  .guidance = guide != nullptr ? guide->guidance() : std::nullopt,
                                  .scouting =
                                      guide != nullptr ? guide->scouting() : oracle::Scouting()};
  Workers workers;
  for (unsigned job = 0; job < run.options.jobs; ++job) {
    workers.push_back(LOCKSTEP_TRY(oracle::Worker::start(setup)));
  }
  return workers;
}

void runJobs(RunState &run, const Workers &workers) {
  std::vector<std::future<void>> jobs;
  for (const std::unique_ptr<oracle::Worker> &worker : workers) {
    jobs.push_back(std::async(std::launch::async, runJob, std::ref(run), std::ref(*worker)));
  }
  run.record();
  double nextRecord = 0;
  for (std::future<void> &job : jobs) {
    while (job.wait_for(kProgressInterval) != std::future_status::ready) {
      run.progress.update(run.summary());
      if (run.deadline.elapsed() >= nextRecord) {
        if (run.options.guide != nullptr) {
          run.options.guide->countPasses();
        }
        run.record();
        nextRecord = run.deadline.elapsed() + kRecordSeconds;
      }
    }
    job.get();
  }
  run.progress.finish();
}

void keepLeftovers(RunState &run) {
  for (const auto &[engine, text] : run.options.leftovers()) {
    run.statistics.beginDisagreement(engine);
    run.keepUnreduced(text, engine);
  }
}

/// Gives engines that keep away from the faults which their wrappers meet. Each fault is then one
/// finding, if a case would have met it.
Result<oracle::EngineRegistry> avoidWrapperFaults(const oracle::EngineRegistry &registry,
                                                  CampaignOptions &options) {
  const auto start = std::chrono::steady_clock::now();
  WrapperFaults faults;
  for (const std::string &spec : options.engines) {
    faults[spec] = LOCKSTEP_TRY(wrapperFaultsOf(registry, spec, options.limits));
    for (const auto &[type, isInResult, witness] : faults[spec]) {
      const std::string note =
          fmt::format("{} gets {} wrong; that is one finding, and the other cases avoid it", spec,
                      witness.name);
      options.failedProbes.insert(options.failedProbes.begin(),
                                  {spec, witness.name, witness.text, type, note});
    }
  }
  if (options.base) {
    faults[*options.base] = LOCKSTEP_TRY(wrapperFaultsOf(registry, *options.base, options.limits));
  }
  options.secondsSpent +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return avoiding(registry, faults);
}

} // namespace

Result<Summary> runCampaign(const oracle::EngineRegistry &given, const oracle::CaseSource &source,
                            CampaignOptions options) {
  const oracle::EngineRegistry registry = LOCKSTEP_TRY(avoidWrapperFaults(given, options));
  if (const std::optional<uint64_t> size = source.size()) {
    options.jobs = static_cast<unsigned>(std::clamp<uint64_t>(*size, 1, options.jobs));
  }
  EngineSet engines = LOCKSTEP_TRY(EngineSet::create(registry, options.engines));
  if (options.base) {
    LOCKSTEP_TRY(createEngine(registry, *options.base));
  }
  auto out = options.out ? LOCKSTEP_TRY(OutFolder::open(*options.out)) : nullptr;
  const DrawingSource drawing(source, engines.startsCompilers() ? kCasesThatDrawAlike : 1);
  const bool draws = std::ranges::any_of(options.engines, oracle::takesDrawnFlags);
  RunState run(registry, draws ? drawing : source, options, std::move(engines), std::move(out));

  Workers workers = LOCKSTEP_TRY(startWorkers(registry, run));
  runJobs(run, workers);
  workers.clear();

  if (options.leftovers) {
    keepLeftovers(run);
  }
  if (run.archive) {
    run.require(run.archive->settle());
  }
  return run.finish();
}

} // namespace lockstep::fuzz
