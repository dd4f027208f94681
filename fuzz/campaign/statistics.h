#pragma once

#include "fuzz/campaign/options.h"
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
  void add(const Attribution &attribution);
  void addProbe(const std::string &engine, double cpuSeconds);
  /// False once there are too many to keep.
  bool addError(std::string message);

  /// Without findings, and without the times of the whole run.
  Summary summary() const;
  Coverage coverage() const;

private:
  void addToCoverage(const oracle::CheckedCase &checked);

  mutable std::mutex mutex_;
  Summary summary_;
  std::map<std::string, GeneratorTally> generators_;
  /// Cases, by op and group of types.
  std::vector<std::array<uint64_t, oracle::kTypeGroups.size()>> uses_;
};

} // namespace lockstep::fuzz
