#pragma once

#include "fuzz/merge/stored.h"

#include <lockstep/result.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Reads back the JSON files of an output folder.
namespace lockstep::fuzz {

Result<StoredRun> parseRun(std::string_view json);
Result<std::vector<StoredScores>> parseScorecard(std::string_view json);

std::string scorecardJson(std::span<const StoredScores> scorecard);

} // namespace lockstep::fuzz
