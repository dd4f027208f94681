#pragma once

#include "fuzz/guided/guided_source.h"
#include "fuzz/store/out_folder.h"
#include "fuzz/triage/attribution.h"
#include "generators/values/random.h"
#include "oracle/machine/coverage/coverage.h"

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// Gives more of a timed run to the makers of cases that still yield new features or findings,
/// and keeps such cases to be mutated. Safe to share between threads.
class Guide {
public:
  /// With no folder, no case is kept.
  static Result<std::unique_ptr<Guide>>
  create(std::span<const generators::Generator *const> choices,
         std::optional<std::filesystem::path> corpus);

  Guide(std::span<const generators::Generator *const> choices,
        std::optional<std::filesystem::path> corpus, oracle::SeenCoverage seen);

  oracle::SeenCoverage &seen() { return seen_; }
  bool keepsCorpus() const { return corpus_.has_value(); }

  Plan plan(std::string profile);
  Result<void> learn(const oracle::CheckedCase &checked, std::span<const Attribution> attributions,
                     OutFolder &out);

private:
  /// What a maker has cost and yielded of late.
  struct Account {
    std::string_view maker;
    uint32_t usualWeight = 0;
    double seconds = 0;
    double yield = 0;
  };

  void credit(std::string_view maker, double seconds, double yield);

  std::optional<std::filesystem::path> corpus_;
  oracle::SeenCoverage seen_;
  std::mutex mutex_;
  std::vector<Account> accounts_;
  std::vector<std::string> entries_;
  generators::Random random_{0};
};

} // namespace lockstep::fuzz
