#include "fuzz/campaign/summary_text.h"
#include "fuzz/report/figures.h"
#include "fuzz/report/report.h"
#include "fuzz/report/sections.h"
#include "fuzz/store/embedded_files.h"
#include "fuzz/store/version.h"

#include <algorithm>
#include <array>

namespace lockstep::fuzz {
namespace {

/// The policy is a second line of defence, behind `Html`.
constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lockstep: {}</title>
<style>
{}</style>
</head>
<body>
{}
</body>
</html>
)";

struct Section {
  std::string_view id;
  std::string_view title;
  Html body;
};

Html tile(std::string_view label, std::string_view figure) {
  return Html::of(R"(<div class="card"><b>{}</b>{}</div>)", figure, label);
}

Html overview(const Totals &totals) {
  const Summary &summary = totals.summary;
  Html html;
  if (!totals.runs.empty()) {
    html = Html::of(R"(<div class="tiles">{}{}{}{}{}</div>)",
                    tile("cases", withCommas(summary.programs)),
                    tile("instructions", withCommas(summary.instructions)),
                    tile(totals.runs.size() == 1 ? "run" : "runs", withCommas(totals.runs.size())),
                    tile("elapsed", formatSeconds(summary.wallSeconds)),
                    tile("of CPU time", formatSeconds(summary.cpuSeconds)));
  }
  Html gaps;
  for (const std::string &gap : totals.gaps) {
    gaps += Html::of("<li>{}</li>", gap);
  }
  if (!gaps.empty()) {
    html += Html::of(R"(<div class="card gaps"><h3>Incomplete</h3><ul>{}</ul></div>)", gaps);
  }
  return html;
}

} // namespace

std::string htmlReport(const Stored &stored, const Totals &totals) {
  const std::array sections = {Section{"findings", "Findings", findingsSection(stored, totals)},
                               Section{"time", "Over time", timeSection(totals)},
                               Section{"engines", "Engines", enginesSection(totals)},
                               Section{"conformance", "Conformance", conformanceSection(stored)},
                               Section{"blocks", "Blocks", blocksSection(totals)},
                               Section{"coverage", "Coverage", coverageSection(totals)},
                               Section{"benchmarks", "Benchmarks", benchmarksSection(stored)},
                               Section{"runs", "Runs", runsSection(totals)}};
  Html links;
  Html main = overview(totals);
  for (const auto &[id, title, body] : sections) {
    if (!body.empty()) {
      links += Html::of(R"(<a href="#{}">{}</a>)", id, title);
      main += Html::of("\n<section id=\"{}\"><h2>{}</h2>\n{}</section>", id, title, body);
    }
  }
  const std::string verdict = countFindings(totals.summary);
  const bool hasNew = std::ranges::count(totals.summary.findings, "new", statusOf) != 0;
  const Html body =
      Html::of(R"(<header><h1>Lockstep <span class="{}">{}</span></h1><nav>{}</nav></header>)"
               "\n<main>{}</main>\n<footer>Written by {}</footer>",
               hasNew ? "wrong" : "right", verdict, links, main, versionLine());
  return fmt::format(kPage, xmlText(verdict), embeddedReportFiles().at("style.css"), body.markup());
}

} // namespace lockstep::fuzz
