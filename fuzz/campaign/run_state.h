#pragma once

#include "fuzz/abilities/engine_set.h"
#include "fuzz/blame/evidence.h"
#include "fuzz/campaign/archive.h"
#include "fuzz/campaign/corpus_watch.h"
#include "fuzz/campaign/deadline.h"
#include "fuzz/campaign/options.h"
#include "fuzz/campaign/probe_queue.h"
#include "fuzz/campaign/progress.h"
#include "fuzz/campaign/refusal_watch.h"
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
  RunState(const oracle::EngineRegistry &registry, const oracle::CaseSource &source,
           const CampaignOptions &options, EngineSet engines, std::unique_ptr<OutFolder> out);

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
  StockCompilers compilers;
  EvidenceRoom evidence;
  KnownFindings known;
  Progress progress;
  RefusalWatch refusals;
  CorpusWatch corpus;
  ProbeQueue probes{options};
  std::once_flag baseChecked;
  std::atomic<bool> hasFailedFast = false;
  /// The first position of the source that no job has taken.
  std::atomic<uint64_t> nextPosition = 0;

  Summary summary() const;
  void reportError(std::string message);
  /// Ends the run on an error after which nothing more could be found or kept. Only the first
  /// counts.
  bool require(const Result<void> &done);
  /// Whether a disagreement in this engine may yet change the exit status.
  bool hangsOn(const std::string &engine) const;
  /// Gives the folder, if the run has one and could write there.
  std::optional<std::filesystem::path> keepUnreduced(std::string_view text,
                                                     std::string_view engine);
  /// Brings the run's record in the output folder up to date.
  void record();
  /// Writes the record for the last time, and gives the summary.
  Summary finish();

private:
  double cpuAtStart_;
  std::atomic<bool> hasGivenUp_ = false;
  std::mutex recordMutex_;
  RunRecord record_;
};

} // namespace lockstep::fuzz
