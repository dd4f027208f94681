#pragma once

#include "fuzz/guided/leads.h"
#include "fuzz/guided/plan.h"
#include "fuzz/guided/schedule.h"
#include "fuzz/guided/watched_compilers.h"
#include "fuzz/store/out_folder.h"
#include "fuzz/triage/attribution.h"
#include "generators/values/random.h"
#include "oracle/worker/worker_setup.h"

#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// Steers a timed run: keeps the cases that reach new blocks of a compiler, and gives the time to
/// whatever still yields new blocks or bugs. Safe to share between threads.
class Guide {
public:
  /// Goes on from the cases that earlier runs kept in `corpus`, unless there is no generator:
  /// then the user wants only mutants of their own files.
  Guide(std::span<const generators::Generator *const> choices, WatchedCompilers compilers,
        oracle::Scouting scouting, std::filesystem::path corpus);

  /// For workers. Nothing if no compiler is watched.
  std::optional<oracle::Guidance> guidance() const;
  const oracle::Scouting &scouting() const { return scouting_; }

  /// For so many cases in a row.
  Plan plan(std::string profile, uint32_t cases);
  Result<void> learn(const oracle::CheckedCase &checked, std::span<const Attribution> attributions,
                     OutFolder &out);

  /// Their passes and functions are as `countPasses` last found them, since that takes a while.
  std::vector<BlockTally> tallies();
  void countPasses();

private:
  void goOnFromCorpus();
  void addLead(Leads::Find find);
  std::optional<Errand> nextErrand();
  double yieldOf(const oracle::Reach &reach) const;

  const WatchedCompilers compilers_;
  const oracle::Scouting scouting_;
  const std::filesystem::path corpus_;
  std::mutex mutex_;
  Schedule schedule_;
  Leads leads_;
  std::vector<BlockTally> detailed_;
  /// Kept cases of which it is not known what they reach in these compilers.
  std::vector<std::filesystem::path> toReplay_;
  /// Errands that are owed, as a batch may be too small for its share.
  double errandsDue_ = 0;
  generators::Random random_{0};
};

} // namespace lockstep::fuzz
