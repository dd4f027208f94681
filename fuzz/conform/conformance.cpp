#include "fuzz/conform/conformance.h"

#include "backend/ir/try.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/conform/marking.h"
#include "fuzz/conform/witnesses.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace lockstep::fuzz {
namespace {

constexpr size_t kMostReasons = 8;

/// Adds up the time that splitting takes, which the campaign does not see.
class TimedProber final : public oracle::Prober {
public:
  explicit TimedProber(oracle::Prober &prober) : prober_(prober) {}

  oracle::Probe probe(const oracle::Case &subject, const std::string &engine,
                      const oracle::ProbeOptions &options) override {
    oracle::Probe result = prober_.probe(subject, engine, options);
    seconds[engine] += result.cpuSeconds;
    return result;
  }

  std::map<std::string, double> seconds;

private:
  oracle::Prober &prober_;
};

void countCells(Summary &summary, const Scorecard &scorecard) {
  for (size_t index = 0; index < scorecard.engines.size(); ++index) {
    const EngineScores &engine = scorecard.engines[index];
    EngineTally &tally = summary.engines[index];
    tally = {.spec = tally.spec,
             .ran = engine.count(Mark::Pass) + engine.count(Mark::Fail),
             .unsupported = engine.count(Mark::Unsupported),
             .cpuSeconds = tally.cpuSeconds};
    for (const Score &score : engine.scores) {
      if (score.mark == Mark::Unsupported &&
          (tally.reasons.size() < kMostReasons || tally.reasons.contains(score.reason))) {
        ++tally.reasons[score.reason];
      }
    }
  }
}

Result<Conformance> score(const oracle::EngineRegistry &registry, const SweepSource &source,
                          CampaignOptions options) {
  Conformance result{{source.cells()}};
  for (const std::string &spec : options.engines) {
    result.scorecard.engines.push_back({spec, std::vector<Score>(source.cells().size())});
  }
  std::mutex mutex;
  std::map<std::string, double> splitSeconds;
  uint64_t cells = 0;
  uint64_t undefined = 0;
  options.investigates = false;
  options.observer = [&](const oracle::CheckedCase &checked, const auto &, oracle::Prober &prober) {
    TimedProber timed(prober);
    markBatch(source, checked, timed, result.scorecard);
    const std::scoped_lock lock(mutex);
    for (const auto &[engine, seconds] : timed.seconds) {
      splitSeconds[engine] += seconds;
    }
    cells += checked.note.size();
    undefined += std::ranges::count(checked.note, SweepSource::kUndefined);
  };
  result.summary = LOCKSTEP_TRY(runCampaign(registry, source, options));
  result.summary.programs = cells;
  result.summary.discarded = undefined;
  countCells(result.summary, result.scorecard);
  for (EngineTally &tally : result.summary.engines) {
    tally.cpuSeconds += splitSeconds[tally.spec];
  }
  return result;
}

void addFindings(Summary &summary, Summary later) {
  summary.cpuSeconds += later.cpuSeconds;
  summary.wallSeconds += later.wallSeconds;
  for (size_t index = 0; index < summary.engines.size(); ++index) {
    summary.engines[index].cpuSeconds += later.engines[index].cpuSeconds;
  }
  summary.findings = std::move(later.findings);
  summary.excused = later.excused;
  summary.unfinished = later.unfinished;
  summary.errors.insert(summary.errors.end(), later.errors.begin(), later.errors.end());
  summary.interrupted = later.interrupted;
}

} // namespace

Result<Conformance> runConformance(const oracle::EngineRegistry &registry,
                                   const SweepSource &source, const CampaignOptions &options) {
  Conformance result = LOCKSTEP_TRY(score(registry, source, options));
  const WitnessSource witnesses(source, result.scorecard);
  if (result.summary.interrupted || witnesses.size() == 0) {
    return result;
  }
  std::vector<std::vector<Attribution>> byWitness(*witnesses.size());
  CampaignOptions investigating = options;
  investigating.everyFunction = false;
  investigating.observer = [&](const oracle::CheckedCase &checked, const auto &found, auto &) {
    byWitness[checked.position] = found;
  };
  addFindings(result.summary, LOCKSTEP_TRY(runCampaign(registry, witnesses, investigating)));

  for (size_t engine = 0; engine < options.engines.size(); ++engine) {
    const std::vector<Score> &scores = result.scorecard.engines[engine].scores;
    for (size_t cell = 0; cell < scores.size(); ++cell) {
      if (scores[cell].mark != Mark::Fail) {
        continue;
      }
      Attribution &own = result.attributions[{engine, cell}];
      own = {scores[cell].disagreement, Attribution::Status::Flaky};
      for (const Attribution &found : byWitness[witnesses.witnessFor(engine, cell)]) {
        if (found.disagreement.engine == options.engines[engine]) {
          own = {scores[cell].disagreement, found.status, found.id};
        }
      }
    }
  }
  return result;
}

} // namespace lockstep::fuzz
