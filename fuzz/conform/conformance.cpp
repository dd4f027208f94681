#include "fuzz/conform/conformance.h"

#include "backend/ir/try.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/conform/marking.h"
#include "fuzz/conform/witnesses.h"
#include "fuzz/text/refusals.h"
#include "oracle/case/case_file.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace lockstep::fuzz {
namespace {

void countCells(Summary &summary, const Scorecard &scorecard) {
  for (size_t index = 0; index < scorecard.engines.size(); ++index) {
    const EngineScores &engine = scorecard.engines[index];
    EngineTally &tally = summary.engines[index];
    tally = {.spec = tally.spec,
             .ran = engine.count(Mark::Pass) + engine.count(Mark::Fail),
             .unsupported = engine.count(Mark::Unsupported),
             .unfinished = tally.unfinished,
             .cpuSeconds = tally.cpuSeconds,
             .emulatorFaults = tally.emulatorFaults};
    for (const Score &score : engine.scores) {
      if (score.mark == Mark::Unsupported) {
        countRefusal(tally.reasons, score.reason);
      }
    }
  }
}

/// Gives a cell the worst of what was found in its engine, and returns whether anything was.
bool attribute(FailingCell failing, std::span<const Attribution> found, Conformance &result) {
  const EngineScores &engine = result.scorecard.engines[failing.engine];
  Attribution &own = result.attributions[{failing.engine, failing.cell}];
  own = {engine.scores[failing.cell].disagreement};
  bool isAttributed = false;
  for (const Attribution &each : found) {
    if (each.disagreement.engine == engine.spec && own.status != Attribution::Status::New) {
      own.status = each.status;
      own.id = each.id;
      isAttributed = true;
    }
  }
  return isAttributed;
}

/// For the cells that fail only among others, which are investigated as their batch is checked.
void attributeToBatch(CellRange batch, std::span<const Attribution> found, Conformance &result) {
  for (size_t engine = 0; engine < result.scorecard.engines.size(); ++engine) {
    for (size_t cell = batch.first; cell < batch.first + batch.count; ++cell) {
      if (result.scorecard.engines[engine].scores[cell].needsBatch) {
        attribute({engine, cell}, found, result);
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
  uint64_t cells = 0;
  uint64_t undefined = 0;
  options.everyFunction = false;
  options.sift = [&](oracle::CheckedCase &checked, oracle::Prober &prober) {
    markBatch(source, checked, prober, result.scorecard);
  };
  options.observer = [&](const oracle::CheckedCase &checked, const auto &attributions, auto &) {
    const std::scoped_lock lock(mutex);
    cells += checked.note.size();
    undefined += std::ranges::count(checked.note, SweepSource::kUndefined);
    attributeToBatch(source.batch(checked.position), attributions, result);
  };
  options.amend = [&](Summary &summary) {
    summary.programs = cells;
    summary.discarded = undefined;
    countCells(summary, result.scorecard);
    for (const EngineScores &engine : result.scorecard.engines) {
      summary.notRun = std::max(summary.notRun, engine.count(Mark::NotRun) - undefined);
    }
  };
  result.summary = LOCKSTEP_TRY(runCampaign(registry, source, options));
  return result;
}

void addFindings(Summary &summary, Summary later) {
  summary.cpuSeconds += later.cpuSeconds;
  summary.wallSeconds += later.wallSeconds;
  for (size_t index = 0; index < summary.engines.size(); ++index) {
    summary.engines[index].cpuSeconds += later.engines[index].cpuSeconds;
    summary.engines[index].unfinished += later.engines[index].unfinished;
  }
  for (FindingRow &row : later.findings) {
    const auto same = std::ranges::find(summary.findings, row.id, &FindingRow::id);
    if (same == summary.findings.end()) {
      summary.findings.push_back(std::move(row));
    } else {
      same->count += row.count;
    }
  }
  std::ranges::sort(summary.findings, {},
                    [](const FindingRow &row) { return std::tie(row.known, row.id); });
  summary.excused += later.excused;
  summary.unfinished += later.unfinished;
  summary.errors.insert(summary.errors.end(), later.errors.begin(), later.errors.end());
  summary.interrupted |= later.interrupted;
}

/// Takes each of the cells to a finding. One that is not reached, or does not fail this third time,
/// is kept unreduced.
Result<void> investigate(const oracle::EngineRegistry &registry, const SweepSource &source,
                         const std::vector<FailingCell> &cells, CampaignOptions options,
                         Conformance &result) {
  if (cells.empty()) {
    return {};
  }
  const WitnessSource witnesses(source, result.scorecard, cells);
  std::vector<std::vector<Attribution>> byWitness(cells.size());
  options.everyFunction = false;
  options.isWindingUp = result.summary.interrupted;
  options.observer = [&](const oracle::CheckedCase &checked, const auto &found, auto &) {
    byWitness[checked.position] = found;
  };
  // The sweep has settled whether the engines ran enough.
  options.policy.enginesNamed = false;
  options.leftovers = [&] {
    std::vector<Leftover> leftovers;
    for (size_t position = 0; position < cells.size(); ++position) {
      if (!attribute(cells[position], byWitness[position], result)) {
        leftovers.push_back({options.engines[cells[position].engine],
                             oracle::formatCase(witnesses.make(position, {})->subject)});
      }
    }
    return leftovers;
  };
  addFindings(result.summary, LOCKSTEP_TRY(runCampaign(registry, witnesses, options)));
  return {};
}

} // namespace

Result<Conformance> runConformance(const oracle::EngineRegistry &registry,
                                   const SweepSource &source, const CampaignOptions &options) {
  Conformance result = LOCKSTEP_TRY(score(registry, source, options));
  const std::vector<std::vector<FailingCell>> groups = groupByLikelyCause(result.scorecard);
  std::vector<FailingCell> firsts;
  firsts.reserve(groups.size());
  for (const std::vector<FailingCell> &group : groups) {
    firsts.push_back(group.front());
  }
  LOCKSTEP_TRY(investigate(registry, source, firsts, options, result));

  // A cell that is let off does not speak for those that merely look like it.
  std::vector<FailingCell> others;
  for (const std::vector<FailingCell> &group : groups) {
    const Attribution first = result.attributions[{group.front().engine, group.front().cell}];
    const bool failsRun =
        first.status == Attribution::Status::New || first.status == Attribution::Status::Unfinished;
    for (const FailingCell &other : std::span(group).subspan(1)) {
      if (failsRun) {
        attribute(other, {&first, 1}, result);
      } else {
        others.push_back(other);
      }
    }
  }
  LOCKSTEP_TRY(investigate(registry, source, others, options, result));
  return result;
}

} // namespace lockstep::fuzz
