#pragma once

#include "fuzz/performance/results.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/case_source.h"
#include "oracle/worker/worker_setup.h"

#include <lockstep/result.h>

#include <functional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

struct BenchOptions {
  static constexpr unsigned kDefaultRounds = 9;

  /// As typed.
  std::vector<std::string> engines;
  unsigned rounds = kDefaultRounds;
  oracle::WorkerLimits limits;
  /// Told each program's name before its turn.
  std::function<void(const std::string &)> onProgram;
  /// Once it says yes, the run ends with the programs that are finished.
  std::function<bool()> shouldStop = [] { return false; };
};

/// The spec that is timed for one that was typed: without the checks that only a fuzzer wants.
std::string specForTiming(const std::string &spec);

/// Checks each program on each engine, and times the engines that get it right. Each program has a
/// worker process of its own. Call this before the program's first thread.
Result<BenchRun> measure(const oracle::EngineRegistry &registry, const oracle::CaseSource &programs,
                         const BenchOptions &options);

} // namespace lockstep::fuzz
