#pragma once

#include "fuzz/merge/stored.h"

#include <lockstep/result.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Reads back the JSON files of an output folder.
namespace lockstep::fuzz {

/// An error only for a file whose `format` is past `newest`. A damaged one passes.
Result<void> refuseNewerFormat(std::string_view json, int newest);

Result<StoredRun> parseRun(std::string_view json);
/// All that `finding.json` holds, which is neither the case nor the signature.
Result<FiledFinding> parseFiledFinding(std::string_view json);
Result<std::vector<StoredScores>> parseScorecard(std::string_view json);

std::string scorecardJson(std::span<const StoredScores> scorecard);
/// A `finding.json` that has been parsed, with the row's count and whether it is known.
std::string updatedFindingJson(std::string_view json, const FindingRow &row);

} // namespace lockstep::fuzz
