#include "fuzz/campaign/summary_text.h"
#include "fuzz/report/figures.h"
#include "fuzz/report/report.h"
#include "fuzz/text/quoting.h"
#include "fuzz/text/table.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <span>

namespace lockstep::fuzz {
namespace {

// With these a summary stays well under the megabyte that GitHub shows.
constexpr size_t kMostRows = 100;
constexpr size_t kMostCases = 10;
constexpr size_t kLongestLine = 300;
constexpr size_t kLongestBlock = 4000;

std::string clipped(std::string_view text, size_t longest) {
  return text.size() <= longest ? std::string(text) : fmt::format("{}…", text.substr(0, longest));
}

std::string code(std::string_view text) {
  return text.empty() ? "" : inlineCode(clipped(text, kLongestLine));
}

template <typename T> std::span<const T> firstOf(const std::vector<T> &all) {
  return std::span(all).first(std::min(all.size(), kMostRows));
}

std::string andMore(size_t count) {
  return count <= kMostRows ? "" : fmt::format("\nAnd {} more.\n", count - kMostRows);
}

std::string markdownOverview(const Totals &totals) {
  const Summary &summary = totals.summary;
  std::string text = fmt::format("## Lockstep: {}\n", countFindings(summary));
  if (!totals.runs.empty()) {
    text += fmt::format("\n{} cases and {} instructions in {}, over {} ({} of CPU).\n",
                        withCommas(summary.programs), withCommas(summary.instructions),
                        countOf(totals.runs.size(), "run"), formatSeconds(summary.wallSeconds),
                        formatSeconds(summary.cpuSeconds));
  }
  text += totals.gaps.empty() ? "" : "\n**Incomplete:**\n\n";
  for (const std::string &gap : firstOf(totals.gaps)) {
    text += fmt::format("- {}\n", code(gap));
  }
  return text + andMore(totals.gaps.size());
}

std::string caseOf(const FiledFinding &filed) {
  const oracle::Disagreement &disagreement = filed.finding.disagreement;
  std::string outcome =
      filed.record.call.empty() ? "" : fmt::format("call:     {}\n", filed.record.call);
  outcome +=
      disagreement.expected.empty() ? "" : fmt::format("expected: {}\n", disagreement.expected);
  outcome += "got:      " + disagreement.got;
  const bool isWholeModule = filed.finding.subject.llvm && filed.caseText.size() <= kLongestBlock;
  return fmt::format(
      "\n#### {}\n\n{}\n{}", code(filed.finding.title), codeBlock(clipped(outcome, kLongestBlock)),
      codeBlock(clipped(filed.caseText, kLongestBlock), isWholeModule ? "llvm" : "lir"));
}

std::string findings(const Stored &stored, const Summary &summary) {
  if (summary.findings.empty()) {
    return {};
  }
  const std::vector<FindingRow> &rows = summary.findings;
  Table table("<<>><", {{"", "Finding", "Instructions", "Seen", "Id"}});
  std::string cases;
  size_t shown = 0;
  for (const FindingRow &row : firstOf(rows)) {
    table.add({std::string(statusOf(row)), code(row.title), std::to_string(row.instructions),
               withCommas(row.count), code(row.id)});
    if (!row.known && ++shown <= kMostCases) {
      cases += caseOf(stored.findings.at(row.id));
    }
  }
  return "\n### Findings\n\n" + table.markdown() + andMore(rows.size()) + cases;
}

std::string engines(const Summary &summary) {
  if (summary.engines.empty()) {
    return {};
  }
  Table table("<>", {{"Engine", "Ran", "Unsupported", "Fell back", "CPU"}});
  for (const EngineTally &tally : talliesOf(summary)) {
    table.add({code(tally.spec), withCommas(tally.ran), withCommas(tally.unsupported),
               withCommas(tally.fellBack), formatSeconds(tally.cpuSeconds)});
  }
  return "\n### Engines\n\n" + table.markdown();
}

std::string conformance(const Stored &stored) {
  if (stored.scorecard.empty()) {
    return {};
  }
  Table table("<>>><", {{"Engine", "Pass", "Fail", "Unsupported", "Failing ops"}});
  for (const StoredScores &scores : stored.scorecard) {
    std::string failing;
    for (const StoredScores::Row &row : scores.rows) {
      failing += countCells(row).fail == 0 ? "" : row.op + " ";
    }
    const CellCounts counts = countCells(scores);
    table.add({code(scores.engine), withCommas(counts.pass), withCommas(counts.fail),
               withCommas(counts.unsupported), code(llvm::StringRef(failing).rtrim())});
  }
  return "\n### Conformance\n\n" + table.markdown();
}

std::string benchmarks(const Stored &stored) {
  const std::optional<BenchRun> run = benchOf(stored);
  if (!run) {
    return {};
  }
  Table::Row heading{"Engine"};
  for (const Cost &cost : kCosts) {
    heading.emplace_back(cost.name);
  }
  Table table("<>", {heading});
  for (const std::string &engine : run->engines) {
    Table::Row row{code(engine)};
    for (const Cost &cost : kCosts) {
      row.push_back(formatRatio(meanRatioOf(*run, engine, cost)));
    }
    table.add(std::move(row));
  }
  return fmt::format(
      "\n### Benchmarks\n\nGeometric means of the ratio to {}; less is better.\n\n{}",
      code(run->engines.front()), table.markdown());
}

} // namespace

std::string markdownReport(const Stored &stored, const Totals &totals) {
  return markdownOverview(totals) + findings(stored, totals.summary) + engines(totals.summary) +
         conformance(stored) + benchmarks(stored);
}

} // namespace lockstep::fuzz
