#pragma once

#include "fuzz/store/summary.h"
#include "oracle/worker/case_source.h"

#include <mutex>
#include <span>
#include <string>

namespace lockstep::fuzz {

/// The counts of a run, in memory that does not grow with it. Safe to share between threads.
class Statistics {
public:
  Statistics(std::span<const std::string> engines, std::span<const std::string> pairs);

  void add(std::span<const oracle::CheckedCase> cases);
  void addExcused();
  /// A disagreement is unfinished from when it is met, so that a run that is killed owns up to it.
  void beginDisagreement(const std::string &engine);
  void finishDisagreement(const std::string &engine);
  void addProbe(const std::string &engine, double cpuSeconds);
  void addSkippedFile(std::string line);
  /// Gives how many there are now.
  size_t addError(std::string message);

  /// Without findings, and without the times of the whole run.
  Summary summary() const;
  Coverage coverage() const;

private:
  /// Null for the reference, and for an engine that is only probed.
  EngineTally *tallyOf(const std::string &engine);
  void addToCoverage(const oracle::CheckedCase &checked);

  mutable std::mutex mutex_;
  Summary summary_;
  std::map<std::string, GeneratorTally> generators_;
  /// Cases, by op and group of types.
  std::vector<std::array<uint64_t, oracle::kTypeGroups.size()>> uses_;
};

} // namespace lockstep::fuzz
