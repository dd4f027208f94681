#pragma once

#include "fuzz/campaign/options.h"
#include "oracle/worker/case_source.h"
#include "oracle/worker/prober.h"

#include <lockstep/result.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>

namespace lockstep::fuzz {

/// Whether the two are one engine in two builds, of which the newer must take what the older does.
bool isRebuildOf(const std::string &engine, const std::string &base);

/// The error for an engine that refuses what it took before.
std::unexpected<Error> refusesNow(std::string_view engine, std::string_view reason);

/// Tells an engine that lacks something from one that has broken down, as when its licence runs
/// out: only the first goes on taking what it took before. Safe to share between threads.
class RefusalWatch {
public:
  RefusalWatch(const oracle::CaseSource &source, const CampaignOptions &options)
      : source_(&source), options_(&options) {}

  /// Given each batch of cases, with the steering that it was made with.
  Result<void> review(std::span<const oracle::CheckedCase> cases, const std::string &steering,
                      oracle::Prober &prober);

private:
  /// What makes a case again.
  struct Recipe {
    uint64_t position = 0;
    std::string steering;
  };

  /// `Rejected` if the case can no longer be made.
  oracle::Probe retry(const Recipe &recipe, const std::string &engine,
                      oracle::Prober &prober) const;
  Result<void> reviewEngine(size_t index, std::span<const oracle::CheckedCase> cases,
                            const std::string &steering, oracle::Prober &prober);

  const oracle::CaseSource *source_;
  const CampaignOptions *options_;
  std::mutex mutex_;
  /// By engine: the last case that it got right.
  std::map<size_t, Recipe> taken_;
};

} // namespace lockstep::fuzz
