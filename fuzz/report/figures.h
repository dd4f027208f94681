#pragma once

#include "fuzz/merge/stored.h"
#include "fuzz/performance/results.h"
#include "fuzz/store/summary.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the page and the Markdown summary both show.
namespace lockstep::fuzz {

/// "1,234,567".
std::string withCommas(uint64_t number);
/// "0.42×", "31×", or nothing.
std::string formatRatio(std::optional<double> ratio);

/// "new", "known" or "flaky".
std::string_view statusOf(const FindingRow &row);
/// The engines, then the pairs that had a case.
std::vector<EngineTally> talliesOf(const Summary &summary);

struct CellCounts {
  uint64_t pass = 0;
  uint64_t fail = 0;
  uint64_t unsupported = 0;
};

CellCounts countCells(const StoredScores::Row &row);
CellCounts countCells(const StoredScores &scores);

struct Cost {
  std::string_view name;
  std::string_view unit;
  /// 0 if it is not known.
  double (*of)(const BenchResult &result);
};

inline constexpr std::array kCosts = {
    Cost{"Compile time", "µs", [](const BenchResult &each) { return each.compile.microseconds; }},
    Cost{"Run time", "µs", [](const BenchResult &each) { return each.run.microseconds; }},
    Cost{"Code size", "B",
         [](const BenchResult &each) { return static_cast<double>(each.codeBytes); }}};

/// Nothing if the folder has none.
std::optional<BenchRun> benchOf(const Stored &stored);
/// To the first engine's cost on that program, if both are known.
std::optional<double> ratioOf(const BenchRun &run, const BenchResult &result, const Cost &cost);
/// The geometric mean over the programs that have a ratio.
std::optional<double> meanRatioOf(const BenchRun &run, std::string_view engine, const Cost &cost);

} // namespace lockstep::fuzz
