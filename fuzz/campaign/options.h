#pragma once

#include "fuzz/store/known_case.h"
#include "fuzz/triage/attribution.h"
#include "oracle/worker/case_source.h"
#include "oracle/worker/prober.h"
#include "oracle/worker/worker_setup.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

class Guide;

/// Told of each case as it is done with, on its job's thread, and so in any order and several at
/// once. The prober is that job's, for a sweep that must split a batch.
using CaseObserver =
    std::function<void(const oracle::CheckedCase &checked,
                       const std::vector<Attribution> &attributions, oracle::Prober &prober)>;

/// What decides the exit status, besides the findings.
struct Policy {
  /// None means all.
  std::vector<std::string> failOn;
  bool strict = false;
  /// Whether the user chose the engines, so that each must run something.
  bool enginesNamed = false;
  /// Whether to be interrupted is a normal way to end.
  bool openEnded = false;

  bool failsOn(std::string_view engine) const;
};

struct CampaignOptions {
  std::vector<std::string> engines;
  std::optional<std::string> base;
  std::vector<KnownCase> known;
  Policy policy;

  unsigned jobs = 1;
  /// With a limit, repeats are recognised and steered away from. Without one, what is found depends
  /// on the source alone.
  std::optional<double> seconds;
  oracle::WorkerLimits limits;
  oracle::Checker checker = oracle::check;

  /// Without this, disagreements only reach the observer, and none becomes a finding.
  bool investigates = true;
  bool reduces = true;
  /// Whether each function that fails is looked into, or only an engine's first in each case.
  bool everyFunction = true;
  /// With none, nothing is written.
  std::optional<std::filesystem::path> out;
  CaseObserver observer;
  /// With one, the source must be a `GuidedSource`, as steering is then a `Plan`.
  Guide *guide = nullptr;

  /// For the run's record.
  std::vector<std::string> arguments;
  std::optional<uint64_t> seed;
};

} // namespace lockstep::fuzz
