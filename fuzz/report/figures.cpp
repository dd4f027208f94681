#include "fuzz/report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace lockstep::fuzz {

std::string withCommas(uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string formatRatio(std::optional<double> ratio) {
  constexpr double kNeedsNoFraction = 10;
  return ratio ? fmt::format("{:.{}f}×", *ratio, *ratio < kNeedsNoFraction ? 2 : 0) : "";
}

std::string_view statusOf(const FindingRow &row) {
  if (row.known) {
    return "known";
  }
  return row.flaky ? "flaky" : "new";
}

std::vector<EngineTally> talliesOf(const Summary &summary) {
  std::vector<EngineTally> tallies = summary.engines;
  std::ranges::copy_if(summary.pairs, std::back_inserter(tallies),
                       [](const EngineTally &pair) { return pair.ran + pair.unsupported != 0; });
  return tallies;
}

CellCounts countCells(const StoredScores::Row &row) {
  CellCounts counts;
  for (const auto &[type, square] : row.squares) {
    counts.pass += square.pass.size();
    counts.fail += square.fail.size();
    counts.unsupported += square.unsupported.size();
  }
  return counts;
}

CellCounts countCells(const StoredScores &scores) {
  CellCounts sum;
  for (const StoredScores::Row &row : scores.rows) {
    const CellCounts counts = countCells(row);
    sum.pass += counts.pass;
    sum.fail += counts.fail;
    sum.unsupported += counts.unsupported;
  }
  return sum;
}

std::optional<BenchRun> benchOf(const Stored &stored) {
  Result<BenchRun> run = parseBenchJson(stored.bench);
  if (!run || run->engines.empty() || run->results.empty()) {
    return std::nullopt;
  }
  return std::move(*run);
}

std::optional<double> ratioOf(const BenchRun &run, const BenchResult &result, const Cost &cost) {
  const BenchResult *first = run.find(result.program, run.engines.front());
  if (first == nullptr || cost.of(*first) <= 0 || cost.of(result) <= 0) {
    return std::nullopt;
  }
  return cost.of(result) / cost.of(*first);
}

std::optional<double> meanRatioOf(const BenchRun &run, std::string_view engine, const Cost &cost) {
  std::vector<double> ratios;
  for (const BenchResult &result : run.results) {
    if (const auto ratio = ratioOf(run, result, cost); ratio && result.engine == engine) {
      ratios.push_back(*ratio);
    }
  }
  return ratios.empty() ? std::nullopt : std::optional(geometricMeanOf(ratios));
}

} // namespace lockstep::fuzz
