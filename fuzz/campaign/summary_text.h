#pragma once

#include "fuzz/store/summary.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// The closing summary, for people.
std::string formatSummary(const Summary &summary);
/// Its part on findings.
std::string formatFindings(const Summary &summary);

/// "wrong-code in llvm:O0 and llvm:O2; 2 instructions, seen 5 times".
std::string describeSightings(const FindingRow &row);
/// "no findings", or "2 new findings, 1 known".
std::string countFindings(const Summary &summary);
/// "1 case", "2 cases".
std::string countOf(uint64_t count, std::string_view noun);
/// "4.2s", "12m05s", "3h20m".
std::string formatSeconds(double seconds);
/// A line: "3 functions compared, 1 skipped".
std::string countFunctions(const Summary &summary);

} // namespace lockstep::fuzz
