#include "backend/ir/op_table.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/report/charts.h"
#include "fuzz/report/figures.h"
#include "fuzz/report/sections.h"
#include "oracle/system/shell_word.h"
#include "oracle/worker/census.h"

#include <fmt/format.h>
#include <llvm/Support/Chrono.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <array>

namespace lockstep::fuzz {
namespace {

constexpr int kRateSamples = 120;
/// A shorter time has no rate worth plotting.
constexpr double kShortestPlot = 1e-3;
constexpr size_t kMostRunsShown = 200;
/// The fewest cases for each shade of the map of ops.
constexpr std::array<uint64_t, 5> kShades = {1, 10, 100, 1000, 10000};

/// A step up at each first sighting.
Series findingsOverTime(const Summary &summary, std::string_view status) {
  std::vector<double> times;
  for (const FindingRow &row : summary.findings) {
    if (statusOf(row) == status) {
      times.push_back(row.firstSeconds);
    }
  }
  std::ranges::sort(times);
  Series series{status, {{0, 0}}};
  double count = 0;
  for (const double seconds : times) {
    series.points.push_back({seconds, count});
    series.points.push_back({seconds, ++count});
  }
  series.points.push_back({summary.wallSeconds, count});
  return series;
}

Series throughputOverTime(const Totals &totals) {
  const double interval = totals.summary.wallSeconds / kRateSamples;
  Series series{"accent"};
  for (int sample = 0; sample < kRateSamples; ++sample) {
    const double start = sample * interval;
    const double cases = programsBy(totals, start + interval) - programsBy(totals, start);
    const double rate = std::max(cases, 0.0) / interval;
    series.points.push_back({start, rate});
    series.points.push_back({start + interval, rate});
  }
  return series;
}

double shareOf(double part, double whole) { return whole > 0 ? part / whole : 0; }

Html generatorsTable(const Coverage &coverage) {
  std::vector<std::pair<std::string, GeneratorTally>> tallies(coverage.generators.begin(),
                                                              coverage.generators.end());
  std::ranges::sort(tallies, std::greater(),
                    [](const auto &each) { return std::tie(each.second.programs, each.first); });
  const auto most = static_cast<double>(tallies.front().second.programs);
  Html rows;
  for (const auto &[name, tally] : tallies) {
    rows += Html::of(
        "<tr><th>{}</th><td class=\"wide\">{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
        name.empty() ? "files and sweeps" : name,
        bar(0, shareOf(static_cast<double>(tally.programs), most), "accent"),
        withCommas(tally.programs), withCommas(tally.discarded), withCommas(tally.instructions));
  }
  return Html::of(
      R"(<div class="card"><table class="data"><thead><tr><th>Generator</th><th></th>)"
      "<th>Cases</th><th>Discarded</th><th>Instructions</th></tr></thead>{}</table></div>",
      rows);
}

std::string shadeOf(uint64_t cases) {
  return fmt::format("shade{}", std::ranges::upper_bound(kShades, cases) - kShades.begin());
}

HeatRow coverageRow(const std::string &op, const std::map<std::string, uint64_t> &groups) {
  HeatRow row{op};
  for (const std::string_view group : oracle::kTypeGroups) {
    HeatRow::Cell &cell = row.cells.emplace_back();
    if (const auto found = groups.find(std::string(group)); found != groups.end()) {
      cell = {shadeOf(found->second),
              fmt::format("{} {}: {}", op, group, countOf(found->second, "case"))};
    }
  }
  return row;
}

Html opsMap(const Coverage &coverage) {
  std::vector<HeatRow> rows;
  Html unused;
  size_t all = 0;
  for (const ir::OpInfo &info : ir::kOpTable) {
    const std::string op(info.name);
    if (!info.isInstruction()) {
      continue;
    }
    ++all;
    if (coverage.ops.contains(op)) {
      rows.push_back(coverageRow(op, coverage.ops.at(op)));
    } else {
      unused += Html::of(R"(<code class="chip">{}</code> )", op);
    }
  }
  std::vector<LegendEntry> shades;
  shades.reserve(kShades.size());
  for (const uint64_t fewest : kShades) {
    shades.push_back({shadeOf(fewest), withCommas(fewest) + " or more"});
  }
  const std::vector<std::string> columns(oracle::kTypeGroups.begin(), oracle::kTypeGroups.end());
  return Html::of(
      R"(<div class="card"><h3>{} of {} ops, by the cases that held each on a type</h3>{}{}{}</div>)",
      rows.size(), all, legend(shades), heatMap(columns, rows),
      unused.empty() ? Html() : Html::of("<p>In no case: {}</p>", unused));
}

Html runRow(const StoredRun &run) {
  const RunRecord &record = run.record;
  std::string command = "lockstep";
  for (const std::string &argument : record.arguments) {
    command += " " + oracle::shellWord(argument);
  }
  return Html::of(
      "<tr><th>{}</th><td class=\"text\"><code title=\"{}\">{}</code> "
      "{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
      llvm::formatv("{0:%F %T}", llvm::sys::toUtcTime(record.startSeconds)).str(), record.lockstep,
      command, record.finished ? Html() : Html::of(R"(<span class="chip flaky">unfinished</span>)"),
      record.summary.seed ? std::to_string(*record.summary.seed) : "",
      withCommas(record.summary.programs), formatSeconds(record.summary.wallSeconds));
}

} // namespace

Html timeSection(const Totals &totals) {
  const Summary &summary = totals.summary;
  if (summary.wallSeconds < kShortestPlot) {
    return {};
  }
  const std::array findings = {findingsOverTime(summary, "known"),
                               findingsOverTime(summary, "new")};
  const std::array throughput = {throughputOverTime(totals)};
  return Html::of(R"(<div class="pair"><div class="card"><h3>Findings</h3>{}{}</div>)"
                  R"(<div class="card"><h3>Cases a second</h3>{}{}</div></div>)",
                  legend({{"new", "new"}, {"known", "known"}}),
                  timePlot("Findings over time", findings, summary.wallSeconds),
                  legend({{"accent", "all runs together; time in which none ran is left out"}}),
                  timePlot("Cases a second over time", throughput, summary.wallSeconds));
}

Html enginesSection(const Totals &totals) {
  Html rows;
  for (const EngineTally &tally : talliesOf(totals.summary)) {
    rows += Html::of("<tr><th><code>{}</code></th><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td "
                     "class=\"wide\">{}</td></tr>\n",
                     tally.spec, withCommas(tally.ran), withCommas(tally.unsupported),
                     withCommas(tally.fellBack), formatSeconds(tally.cpuSeconds),
                     bar(0, shareOf(tally.cpuSeconds, totals.summary.cpuSeconds), "accent"));
  }
  if (rows.empty()) {
    return {};
  }
  return Html::of(R"(<div class="card"><table class="data"><thead><tr><th>Engine</th><th>Ran</th>)"
                  "<th>Unsupported</th><th>Fell back</th><th>CPU</th>"
                  R"(<th class="text">Share of all CPU time</th></tr></thead>{}</table></div>)",
                  rows);
}

Html coverageSection(const Totals &totals) {
  if (totals.coverage.generators.empty()) {
    return {};
  }
  return Html::of("{}{}", generatorsTable(totals.coverage), opsMap(totals.coverage));
}

Html runsSection(const Totals &totals) {
  if (totals.runs.empty()) {
    return {};
  }
  const size_t earlier = totals.runs.size() - std::min(totals.runs.size(), kMostRunsShown);
  Html rows;
  for (const PlacedRun &placed : std::span(totals.runs).subspan(earlier)) {
    rows += runRow(*placed.run);
  }
  return Html::of(
      R"({}<div class="card"><table class="data"><thead><tr><th>Started (UTC)</th><th class="text">Command</th>)"
      "<th>Seed</th><th>Cases</th><th>Time</th></tr></thead>{}</table></div>",
      earlier == 0 ? Html() : Html::of("<p>Not listed: {}.</p>", countOf(earlier, "earlier run")),
      rows);
}

} // namespace lockstep::fuzz
