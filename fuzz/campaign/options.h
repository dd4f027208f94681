#pragma once

#include "fuzz/campaign/exit_status.h"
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

/// Looks into a case first, and takes out of its verdict the disagreements that it has dealt with.
using CaseSifter = std::function<void(oracle::CheckedCase &checked, oracle::Prober &prober)>;

/// A disagreement that was seen before the run, and that the run has not dealt with.
struct Leftover {
  std::string engine;
  /// The case, as it is stored.
  std::string text;
};

/// A small case that an engine has got wrong before the run.
struct QueuedProbe {
  std::string engine;
  std::string name;
  /// As it is stored.
  std::string text;
  /// If so, it is part of the run only once a case passes or returns this type.
  std::optional<Type> awaited;
  /// Said when it is looked into, unless it is empty.
  std::string note;
};

/// Neighbouring positions of a source, which come from files.
struct FileCases {
  uint64_t first = 0;
  /// One for each position. A file may give several cases.
  std::vector<std::string> paths;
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
  /// The part of that time which probing has taken.
  double secondsSpent = 0;
  oracle::WorkerLimits limits;
  oracle::Checker checker = oracle::check;

  /// The user's corpus. Each of its files that cannot be run is named, and one of them must run.
  FileCases corpus;
  std::vector<QueuedProbe> failedProbes;
  /// For an engine that gets nothing right, of which a batch of cases would say no more.
  bool probesComeFirst = false;
  /// Whether the run goes on from one that was interrupted, and so has only moments.
  bool isWindingUp = false;

  /// Whether the run ends with the first finding that fails it.
  bool failsFast = false;
  /// Whether each case is large enough to be worth starting a compiler for.
  bool casesAreLarge = false;

  CaseSifter sift;
  bool reduces = true;
  /// Whether breakpoints may be set in LLVM's tools, to learn the cause of a finding.
  bool tracesFindings = true;
  /// Whether each function that fails is looked into, or only those up to the first new finding.
  bool everyFunction = true;
  /// With none, nothing is written.
  std::optional<std::filesystem::path> out;
  CaseObserver observer;
  /// With one, the source must be a `GuidedSource`, as steering is then a `Plan`.
  Guide *guide = nullptr;

  /// Asked when the jobs have ended. They are kept unreduced, and count as such.
  std::function<std::vector<Leftover>()> leftovers;
  /// Has the last word on the summary, before it is judged.
  std::function<void(Summary &)> amend;

  /// For the run's record.
  std::vector<std::string> arguments;
  std::optional<uint64_t> seed;
};

} // namespace lockstep::fuzz
