#pragma once

#include "fuzz/merge/stored.h"

#include <lockstep/result.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Reads and writes scorecards as `merge` and `report` see them.
namespace lockstep::fuzz {

Result<std::vector<StoredScores>> parseScorecard(std::string_view json);

std::string scorecardJson(std::span<const StoredScores> scorecard);

} // namespace lockstep::fuzz
