#include "fuzz/campaign/summary_text.h"
#include "fuzz/report/charts.h"
#include "fuzz/report/figures.h"
#include "fuzz/report/sections.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

// Engines side by side: what they get right, and what they cost.
namespace lockstep::fuzz {
namespace {

HeatRow::Cell cellOf(const std::string &name, const Square &square) {
  std::string tooltip = fmt::format("{}: {} pass", name, square.pass.size());
  if (!square.unsupported.empty()) {
    tooltip += fmt::format("; unsupported: {}", fmt::join(square.unsupported, " "));
  }
  if (!square.fail.empty()) {
    return {"fail", fmt::format("{}; fail: {}", tooltip, fmt::join(square.fail, " "))};
  }
  if (square.unsupported.empty()) {
    return {"pass", tooltip};
  }
  return {square.pass.empty() ? "unsupported" : "partly", tooltip};
}

HeatRow scorecardRow(const StoredScores &scores, const StoredScores::Row &stored) {
  HeatRow row{stored.op};
  for (const std::string &type : scores.types) {
    const auto square = stored.squares.find(type);
    row.cells.push_back(square == stored.squares.end()
                            ? HeatRow::Cell()
                            : cellOf(stored.op + " " + type, square->second));
  }
  return row;
}

/// Ops are grouped by their worst mark. The worst group is shown, unless it is a sea of passes
/// among other engines, and the others are folded away.
Html scorecardOf(const StoredScores &scores, bool isAlone) {
  std::vector<HeatRow> failing;
  std::vector<HeatRow> lacking;
  std::vector<HeatRow> passing;
  for (const StoredScores::Row &row : scores.rows) {
    const CellCounts counts = countCells(row);
    std::vector<HeatRow> &unlessFailing = counts.unsupported != 0 ? lacking : passing;
    (counts.fail != 0 ? failing : unlessFailing).push_back(scorecardRow(scores, row));
  }
  Html maps;
  const auto addGroup = [&](const std::vector<HeatRow> &rows, std::string_view what, bool mayOpen) {
    if (!rows.empty()) {
      maps += Html::of("<details{}><summary>{} with {}</summary>{}</details>",
                       mayOpen && maps.empty() ? " open" : "", countOf(rows.size(), "op"), what,
                       heatMap(scores.types, rows));
    }
  };
  addGroup(failing, "failures", true);
  addGroup(lacking, "unsupported forms", true);
  addGroup(passing, "nothing but passes", isAlone);
  const CellCounts counts = countCells(scores);
  return Html::of(
      R"(<div class="card"><h3><code>{}</code> <small>{} pass, {} fail, {} unsupported</small></h3>{}</div>)",
      scores.engine, withCommas(counts.pass), withCommas(counts.fail),
      withCommas(counts.unsupported), maps);
}

/// Bars on a logarithmic scale, so that twice and half are equally long.
class RatioBars {
public:
  RatioBars(const BenchRun &run, const Cost &cost) {
    for (const BenchResult &result : run.results) {
      const double logarithm = std::log2(ratioOf(run, result, cost).value_or(1));
      lowest_ = std::min(lowest_, logarithm);
      highest_ = std::max(highest_, logarithm);
    }
  }

  Html cells(std::optional<double> ratio, std::string_view figure) const {
    const Html drawn =
        ratio ? bar(placeOf(1), placeOf(*ratio), *ratio > 1 ? "more" : "less") : Html();
    return Html::of(R"(<td class="cost">{}</td><td class="ratio">{}</td><td>{}</td>)", figure,
                    drawn, formatRatio(ratio));
  }

private:
  double placeOf(double ratio) const { return (std::log2(ratio) - lowest_) / (highest_ - lowest_); }

  double lowest_ = 0;
  double highest_ = 1;
};

std::string formatCost(const BenchResult &result, const Cost &cost) {
  constexpr double kNeedsNoFraction = 100;
  const double value = cost.of(result);
  if (value <= 0) {
    return {};
  }
  const bool isWhole = value >= kNeedsNoFraction || value == std::round(value);
  return fmt::format(
      "{} {}", isWhole ? withCommas(std::llround(value)) : fmt::format("{:.3g}", value), cost.unit);
}

Html benchRow(std::string_view program, bool startsGroup, std::string_view engine,
              const Html &cells) {
  return Html::of("<tr class=\"{}\"><th>{}</th><td class=\"text\"><code>{}</code></td>{}</tr>\n",
                  startsGroup ? "" : "same", startsGroup ? program : "", engine, cells);
}

} // namespace

Html conformanceSection(const Stored &stored) {
  if (stored.scorecard.empty()) {
    return {};
  }
  Html html = legend({{"pass", "every form passes"},
                      {"fail", "some fail"},
                      {"partly", "some are unsupported"},
                      {"unsupported", "all are unsupported"}});
  for (const StoredScores &scores : stored.scorecard) {
    html += scorecardOf(scores, stored.scorecard.size() == 1);
  }
  return html;
}

Html benchmarksSection(const Stored &stored) {
  const std::optional<BenchRun> run = benchOf(stored);
  if (!run) {
    return {};
  }
  Html heading;
  std::vector<RatioBars> bars;
  for (const Cost &cost : kCosts) {
    heading += Html::of(R"(<th colspan="3" class="centre">{}</th>)", cost.name);
    bars.emplace_back(*run, cost);
  }
  Html rows;
  for (const std::string &engine : std::span(run->engines).subspan(1)) {
    Html cells;
    for (size_t cost = 0; cost < kCosts.size(); ++cost) {
      cells += bars[cost].cells(meanRatioOf(*run, engine, kCosts[cost]), "");
    }
    rows += benchRow("Geometric mean", rows.empty(), engine, cells);
  }
  std::string_view previous;
  for (const BenchResult &result : run->results) {
    Html cells;
    for (size_t cost = 0; cost < kCosts.size(); ++cost) {
      const bool isBase = result.engine == run->engines.front();
      cells += bars[cost].cells(isBase ? std::nullopt : ratioOf(*run, result, kCosts[cost]),
                                formatCost(result, kCosts[cost]));
    }
    rows += benchRow(result.program, result.program != previous, result.engine, cells);
    previous = result.program;
  }
  return Html::of(
      "<p>Ratios to <code>{}</code> on a logarithmic scale; less is better. Medians of {} on "
      "{}.</p>"
      R"(<div class="card"><table class="data"><thead><tr><th>Program</th><th class="text">Engine</th>{}</tr></thead>{}</table></div>)",
      run->engines.front(), countOf(run->rounds, "round"), run->cpu, heading, rows);
}

} // namespace lockstep::fuzz
