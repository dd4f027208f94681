#include "fuzz/performance/table.h"

#include "fuzz/campaign/summary_text.h"
#include "fuzz/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::fuzz {
namespace {

using Row = Table::Row;

constexpr double kPercent = 100;

/// At least three significant digits, and never an exponent.
std::string formatNumber(double value) {
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(value)));
  return fmt::format("{:.{}f}", value, std::clamp(decimals, 0, 3));
}

/// What one table shows: a time, or else the size of the code.
struct Quantity {
  std::string_view title;
  Timing BenchResult::*timing = nullptr;

  /// 0 if it is not known.
  double of(const BenchResult *result) const {
    if (result == nullptr) {
      return 0;
    }
    return timing != nullptr ? (result->*timing).microseconds
                             : static_cast<double>(result->codeBytes);
  }

  std::string format(const BenchResult *result) const {
    if (of(result) == 0) {
      return "-";
    }
    if (timing == nullptr) {
      return std::to_string(result->codeBytes);
    }
    const std::string spread = fmt::format("~{:.0f}%", (result->*timing).spread * kPercent);
    return fmt::format("{} {:>4}", formatNumber(of(result)), spread);
  }
};

/// The first result of each program. A program's results stand together.
std::vector<BenchResult> programsOf(const BenchRun &run) {
  std::vector<BenchResult> programs;
  std::ranges::unique_copy(run.results, std::back_inserter(programs), {}, &BenchResult::program);
  return programs;
}

/// Adds a column that divides an engine's figures by the first engine's.
void addRatios(const BenchRun &run, const Quantity &quantity, const std::string &engine,
               std::vector<Row> &rows) {
  rows.front().emplace_back("ratio");
  std::vector<double> ratios;
  for (Row &row : std::span(rows).subspan(1, rows.size() - 2)) {
    const double first = quantity.of(run.find(row.front(), run.engines.front()));
    const double own = quantity.of(run.find(row.front(), engine));
    if (first == 0 || own == 0) {
      row.emplace_back("-");
    } else {
      row.push_back(formatNumber(ratios.emplace_back(own / first)));
    }
  }
  rows.back().push_back(ratios.empty() ? "-" : formatNumber(geometricMeanOf(ratios)));
}

std::string formatTable(const BenchRun &run, const Quantity &quantity) {
  std::vector<Row> rows{{std::string(quantity.title), "instructions"}};
  for (const BenchResult &program : programsOf(run)) {
    rows.push_back({program.program, std::to_string(program.instructions)});
  }
  rows.push_back({"geometric mean", ""});
  for (const std::string &engine : run.engines) {
    rows.front().push_back(engine);
    for (Row &row : std::span(rows).subspan(1, rows.size() - 2)) {
      row.push_back(quantity.format(run.find(row.front(), engine)));
    }
    rows.back().emplace_back();
    if (engine != run.engines.front()) {
      addRatios(run, quantity, engine, rows);
    }
  }
  if (run.engines.size() == 1) {
    rows.pop_back();
  }
  return Table("<>", std::move(rows)).text() + "\n";
}

} // namespace

std::string formatBenchTables(const BenchRun &run) {
  std::string text;
  if (!run.results.empty()) {
    text = formatTable(run, {"Compile time, us", &BenchResult::compile}) +
           formatTable(run, {"Run time, us", &BenchResult::run}) +
           formatTable(run, {"Code size, bytes"});
    text += fmt::format("CPU time on {}: the median of {}, with its spread.", run.cpu,
                        countOf(run.rounds, "round"));
    text += run.engines.size() == 1
                ? "\n"
                : fmt::format(" A ratio above 1 means more than {}.\n", run.engines.front());
  }
  if (std::ranges::count(run.results, 0, &BenchResult::codeBytes) != 0) {
    text += "An engine with no code size runs outside: its run time includes resetting the globals "
            "and writing them out.\n";
  }
  for (const BenchFailure &failure : run.failures) {
    text += fmt::format("{}: {}: {}\n", failure.program, failure.engine, failure.message);
  }
  return text;
}

std::string formatSlowdowns(const BenchRun &run) {
  std::string text;
  for (const Slowdown &slowdown : run.slowdowns) {
    text += fmt::format("slower: {}: {} time of {} against {} is {:.2f} times the baseline's; "
                        "noise explains {:.2f}\n",
                        slowdown.program.empty() ? "geometric mean" : slowdown.program,
                        slowdown.measure, run.engines.front(), slowdown.against, slowdown.factor,
                        slowdown.allowed);
  }
  return text;
}

} // namespace lockstep::fuzz
