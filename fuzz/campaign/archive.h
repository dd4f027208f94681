#pragma once

#include "fuzz/abilities/engine_set.h"
#include "fuzz/store/out_folder.h"
#include "fuzz/triage/ledger.h"
#include "oracle/worker/worker.h"

#include <lockstep/result.h>

#include <map>
#include <mutex>
#include <string>

namespace lockstep::fuzz {

/// Keeps the folders of a run's findings in step with its ledger. A folder that another run wrote
/// is never changed. Safe to share between threads.
class Archive {
public:
  Archive(OutFolder &out, Ledger &ledger, const EngineSet &engines)
      : out_(&out), ledger_(&ledger), engines_(&engines) {}

  /// Writes a bug's smallest case, in place of a larger one from this run.
  Result<void> publish(const std::string &id, oracle::Worker &worker, const Lab &lab);
  /// Writes the final counts and engines, and withdraws what has turned out to be part of another
  /// bug.
  Result<void> settle();

private:
  OutFolder *out_;
  Ledger *ledger_;
  const EngineSet *engines_;
  std::mutex mutex_;
  /// What the folders that this run wrote hold, by id.
  std::map<std::string, Finding> written_;
};

} // namespace lockstep::fuzz
