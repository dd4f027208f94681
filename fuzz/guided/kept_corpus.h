#pragma once

#include "fuzz/guided/plan.h"
#include "fuzz/store/out_folder.h"
#include "oracle/machine/coverage/block_map.h"
#include "oracle/worker/case_source.h"

#include <lockstep/result.h>

#include <filesystem>
#include <vector>

// The folder of the cases that runs have kept, each with the blocks that it was the first to reach.
namespace lockstep::fuzz {

struct EarlierCase {
  std::filesystem::path path;
  uint32_t instructions = 0;
  /// None if it was kept for other compilers, or by another release.
  std::vector<oracle::BlockNumber> blocks;
};

std::vector<EarlierCase> readKeptCorpus(const std::filesystem::path &folder,
                                        const oracle::BlockMap &map);

/// Gives its file.
Result<std::filesystem::path> keepInCorpus(const std::filesystem::path &folder,
                                           const oracle::BlockMap &map, const oracle::Reach &reach,
                                           OutFolder &out);

} // namespace lockstep::fuzz
