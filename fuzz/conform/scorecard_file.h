#pragma once

#include "fuzz/conform/scorecard.h"

#include <lockstep/result.h>

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

inline constexpr std::string_view kScorecardFile = "scorecard.json";
inline constexpr int kScorecardFormat = 1;

std::string scorecardJson(const Scorecard &scorecard);

/// By engine spec: the names of the cells that passed.
using Passes = std::map<std::string, std::set<std::string>>;

/// What a stored scorecard expects of these engines, at least one of which it must know. If it and
/// they are only one engine each, those are compared whatever their specs.
Result<Passes> parseExpectedPasses(std::string_view text, std::span<const std::string> engines);

/// Whether a cell has become unsupported.
bool isLost(const Passes &expected, const EngineScores &engine, const generators::Cell &cell,
            const Score &score);

} // namespace lockstep::fuzz
