#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/store/summary.h"

#include <string>
#include <vector>

namespace lockstep::fuzz {

inline constexpr int kExitClean = 0;
inline constexpr int kExitFinding = 1;
inline constexpr int kExitError = 2;

/// Why a run did less than was asked of it, apart from its errors: one line each.
std::vector<std::string> shortfallsOf(const Summary &summary, const Policy &policy);

int exitStatusOf(const Summary &summary, const Policy &policy);

} // namespace lockstep::fuzz
