#pragma once

#include "fuzz/abilities/engine_set.h"
#include "fuzz/campaign/archive.h"
#include "fuzz/campaign/deadline.h"
#include "fuzz/campaign/options.h"
#include "fuzz/campaign/progress.h"
#include "fuzz/campaign/repeat_budget.h"
#include "fuzz/campaign/statistics.h"
#include "fuzz/store/out_folder.h"
#include "fuzz/triage/known_findings.h"
#include "fuzz/triage/ledger.h"
#include "oracle/worker/case_source.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// All that the jobs of a run share. Each part does its own locking.
class RunState {
public:
  RunState(const oracle::CaseSource &source, const CampaignOptions &options, EngineSet engines,
           std::unique_ptr<OutFolder> out);

  const oracle::CaseSource &source;
  const CampaignOptions &options;
  const EngineSet engines;
  /// Both are missing from a run that writes nothing.
  const std::unique_ptr<OutFolder> out;
  std::optional<Archive> archive;

  Deadline deadline;
  RepeatBudget repeats;
  Statistics statistics;
  Ledger ledger;
  KnownFindings known;
  Progress progress;
  /// The first position of the source that no job has taken.
  std::atomic<uint64_t> nextPosition = 0;

  Summary summary() const;
  void reportError(std::string message);
  /// Ends the run if something could not be written, as whatever it found next would be lost.
  bool require(const Result<void> &written);
  /// Brings the run's record in the output folder up to date.
  void record(bool finished = false);

private:
  double cpuAtStart_;
  std::atomic<bool> cannotWrite_ = false;
  std::mutex recordMutex_;
  RunRecord record_;
};

} // namespace lockstep::fuzz
