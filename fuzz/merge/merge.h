#pragma once

#include "fuzz/campaign/exit_status.h"
#include "fuzz/store/summary.h"

#include <lockstep/result.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

struct Merged {
  /// Of all that the output folder now holds. Its errors name the shards that failed or are
  /// damaged.
  Summary summary;
  /// What the runs ask of the whole.
  Policy policy;
  size_t runs = 0;
  /// The different cases in all the corpora, and those that were kept.
  size_t corpusOffered = 0;
  size_t corpusKept = 0;
  /// What could not be counted, a line each.
  std::vector<std::string> warnings;
};

/// Adds what the folders hold to `out`, which may be one of them. The others are only read.
Result<Merged> mergeFolders(std::span<const std::filesystem::path> folders,
                            const std::filesystem::path &out);

} // namespace lockstep::fuzz
