#include "fuzz/report/charts.h"
#include "fuzz/report/figures.h"
#include "fuzz/report/sections.h"

#include <fmt/ranges.h>

namespace lockstep::fuzz {
namespace {

Html blocksOverTime(const Totals &totals) {
  std::vector<Series> lines;
  for (const auto &[run, start] : totals.runs) {
    if (run->record.summary.compilers.empty()) {
      continue;
    }
    Series &line = lines.emplace_back("accent");
    for (const TimelinePoint &point : run->record.timeline) {
      line.points.push_back({start + point.seconds, static_cast<double>(point.blocks)});
    }
  }
  return Html::of(R"(<div class="card"><h3>Blocks reached</h3>{}{}</div>)",
                  legend({{"accent", "a line for each run, over all its compilers"}}),
                  timePlot("Blocks over time", lines, totals.summary.wallSeconds));
}

Html blockCountRow(std::string_view name, const BlockCount &count) {
  return Html::of("<tr><th>{}</th><td class=\"wide\">{}</td><td>{}</td><td>{}</td></tr>\n", name,
                  bar(0, count.share(), "accent"), withCommas(count.reached),
                  withCommas(count.all));
}

Html passesTable(const BlockTally &compiler) {
  Html rows = blockCountRow("All", compiler.blocks);
  if (compiler.aimedAt.all != 0) {
    rows += blockCountRow("Aimed at", compiler.aimedAt);
  }
  for (const PassTally &pass : compiler.passes) {
    rows += blockCountRow(pass.name, pass.blocks);
  }
  return Html::of(
      R"(<div class="card"><h3>By pass: <code>{}</code></h3><table class="data"><thead>)"
      "<tr><th>Pass</th><th></th><th>Reached</th><th>Blocks</th></tr></thead>{}</table>"
      "</div>",
      fmt::format("{}", fmt::join(compiler.engines, " ")), rows);
}

Html unreachedTable(const BlockTally &compiler) {
  Html rows;
  for (const UnreachedFunction &function : compiler.unreached) {
    rows += Html::of("<tr><th>{}</th><td class=\"text\"><code>{}</code></td><td>{}</td></tr>\n",
                     function.pass, function.name, withCommas(function.blocks));
  }
  if (rows.empty()) {
    return {};
  }
  return Html::of(R"(<div class="card"><h3>The largest functions that were never reached</h3>)"
                  R"(<table class="data"><thead><tr><th>Pass</th><th class="text">Function</th>)"
                  "<th>Blocks</th></tr></thead>{}</table></div>",
                  rows);
}

} // namespace

Html blocksSection(const Totals &totals) {
  if (totals.summary.compilers.empty() || totals.summary.wallSeconds <= 0) {
    return {};
  }
  Html html = blocksOverTime(totals);
  if (totals.runs.size() > 1) {
    html += Html::of("<p>For each compiler, the tables show the run that reached most.</p>");
  }
  for (const BlockTally &compiler : totals.summary.compilers) {
    html += Html::of("{}{}", passesTable(compiler), unreachedTable(compiler));
  }
  return html;
}

} // namespace lockstep::fuzz
