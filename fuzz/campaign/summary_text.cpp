#include "fuzz/campaign/summary_text.h"

#include "fuzz/campaign/exit_status.h"
#include "fuzz/text/quoting.h"
#include "fuzz/text/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace lockstep::fuzz {
namespace {

constexpr size_t kReasonsShown = 5;
constexpr size_t kPassesShown = 6;
constexpr size_t kUnreachedShown = 2;
constexpr size_t kLongestReason = 100;

std::string formatReasons(const std::map<std::string, uint64_t> &counts, std::string_view label) {
  std::vector<std::pair<std::string, uint64_t>> reasons(counts.begin(), counts.end());
  std::ranges::sort(reasons, std::greater(),
                    [](const auto &each) { return std::tie(each.second, each.first); });
  if (reasons.size() > kReasonsShown + 1) {
    auto &[others, sum] = reasons[kReasonsShown];
    others = fmt::format("for {} other causes", reasons.size() - kReasonsShown);
    for (const auto &[reason, count] : reasons | std::views::drop(kReasonsShown + 1)) {
      sum += count;
    }
    reasons.resize(kReasonsShown + 1);
  }
  std::string text;
  for (const auto &[reason, count] : reasons) {
    text += fmt::format("    {} {}: {}\n", count, label,
                        reason.substr(0, std::min(reason.find('\n'), kLongestReason)));
  }
  return text;
}

std::string formatEngines(const Summary &summary) {
  std::vector<EngineTally> tallies = summary.engines;
  std::ranges::copy_if(summary.pairs, std::back_inserter(tallies),
                       [](const EngineTally &pair) { return pair.ran + pair.unsupported != 0; });
  Table table("<>", {{"engine", "ran", "unsupported", "fell back", "CPU"}});
  for (const EngineTally &tally : tallies) {
    table.add({tally.spec, std::to_string(tally.ran), std::to_string(tally.unsupported),
               std::to_string(tally.fellBack), formatSeconds(tally.cpuSeconds)});
    table.addNote(formatReasons(tally.reasons, "unsupported"));
    if (tally.scouted != 0) {
      table.addNote(
          fmt::format("    {} more checked after the passes, and not compiled\n", tally.scouted));
    }
    for (const std::string &fault : tally.emulatorFaults) {
      table.addNote(fmt::format("    {}, so such code is not judged\n", fault));
    }
    if (tally.compared != 0) {
      table.addNote(
          fmt::format("    {} of {} differed from the base engine's; the rest were skipped\n",
                      tally.differed, countOf(tally.compared, "function")));
    }
  }
  return table.text("  ");
}

std::string formatBlocks(const BlockTally &compiler) {
  const std::string engines = fmt::format("{}", fmt::join(compiler.engines, " and "));
  if (compiler.blocks.reached == 0) {
    return fmt::format("No coverage of {}: no case that passed met a breakpoint.\n", engines);
  }
  std::string text = fmt::format("{} of {} reached in {}\n", compiler.blocks.reached,
                                 countOf(compiler.blocks.all, "block"), engines);
  if (compiler.aimedAt.all != 0) {
    text += fmt::format("  aimed at: {} of {}\n", compiler.aimedAt.reached, compiler.aimedAt.all);
  }
  std::vector<std::string> passes;
  for (const auto &[name, blocks] : compiler.passes | std::views::take(kPassesShown)) {
    passes.push_back(fmt::format("{} {:.0f}%", name, 100.0 * blocks.share()));
  }
  std::vector<std::string> functions;
  for (const UnreachedFunction &function : compiler.unreached | std::views::take(kUnreachedShown)) {
    functions.push_back(function.name.substr(0, kLongestReason));
  }
  text += passes.empty() ? "" : fmt::format("  by pass: {}\n", fmt::join(passes, ", "));
  text += functions.empty() ? "" : fmt::format("  never reached: {}\n", fmt::join(functions, ", "));
  return text;
}

std::string formatMutants(const Summary &summary) {
  if (summary.mutantsSifted == 0) {
    return summary.mutants == 0 ? "" : countOf(summary.mutants, "mutant") + "\n";
  }
  return fmt::format("{} of {} were changed by the passes under test; the rest were skipped\n",
                     summary.mutantsChanged, countOf(summary.mutantsSifted, "mutant"));
}

std::string formatFinding(const FindingRow &row) {
  std::string_view label = row.flaky ? "flaky" : "new";
  label = row.known ? "known" : label;
  std::string text = fmt::format("  {:<5}  {}\n         {}\n         {}\n", label, row.title,
                                 describeSightings(row), row.dir.empty() ? row.id : row.dir);
  return row.link.empty() ? text : fmt::format("{}         {}\n", text, row.link);
}

std::string formatRemarks(const Summary &summary) {
  constexpr double kNoticeableShare = 0.01;
  std::string text;
  if (summary.repeatShare >= kNoticeableShare) {
    text += fmt::format("Repeats took {:.0f}% of the time.\n", summary.repeatShare * 100.0);
  }
  if (summary.excused != 0) {
    text += fmt::format("Left out, as the base engine is wrong too: {}.\n",
                        countOf(summary.excused, "disagreement"));
  }
  const auto isFrequent = [](const FindingRow &row) {
    return row.flaky && !row.known && row.count >= kFlakySightingsThatFail;
  };
  if (std::ranges::any_of(summary.findings, isFrequent)) {
    text += fmt::format("A flaky finding that is seen {} times counts as new.\n",
                        kFlakySightingsThatFail);
  }
  if (!summary.skippedFiles.empty()) {
    text +=
        fmt::format("Not run: {} of the corpus.\n", countOf(summary.skippedFiles.size(), "file"));
  }
  if (summary.unfinished != 0) {
    text += fmt::format("Not yet reduced, and so taken for new: {}.\n",
                        countOf(summary.unfinished, "disagreement"));
  }
  return text;
}

} // namespace

std::string countOf(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string formatSeconds(double seconds) {
  constexpr int64_t kSixty = 60;
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < kSixty) {
    return fmt::format("{:.1f}s", seconds);
  }
  const int64_t minutes = whole / kSixty;
  return minutes < kSixty ? fmt::format("{}m{:02}s", minutes, whole % kSixty)
                          : fmt::format("{}h{:02}m", minutes / kSixty, minutes % kSixty);
}

std::string describeSightings(const FindingRow &row) {
  return fmt::format(
      "{} in {}; {}, seen {}{}", oracle::nameOf(row.kind), fmt::join(row.engines(), " and "),
      countOf(row.instructions, "instruction"), countOf(row.count, "time"),
      row.unusualTypes.empty() ? "" : "; needs the unusual type " + row.unusualTypes.front());
}

std::string countFindings(const Summary &summary) {
  if (summary.findings.empty()) {
    return summary.unfinished == 0 ? "no findings"
                                   : countOf(summary.unfinished, "unreduced disagreement");
  }
  const auto known = std::ranges::count(summary.findings, true, &FindingRow::known);
  const auto flaky = std::ranges::count_if(
      summary.findings, [](const FindingRow &row) { return row.flaky && !row.known; });
  return countOf(summary.findings.size() - known - flaky, "new finding") +
         (known != 0 ? fmt::format(", {} known", known) : "") +
         (flaky != 0 ? fmt::format(", {} flaky", flaky) : "");
}

std::string formatFindings(const Summary &summary) {
  std::string text = countFindings(summary) + "\n";
  for (const FindingRow &row : summary.findings) {
    text += formatFinding(row);
  }
  return printable(text + formatRemarks(summary));
}

std::string countFunctions(const Summary &summary) {
  return fmt::format("{} compared, {} skipped\n", countOf(summary.functionsCompared, "function"),
                     summary.functionsSkipped);
}

std::string formatSummary(const Summary &summary) {
  const std::string heading =
      fmt::format("{}{} ({} discarded), {} in {} ({} of CPU){}\n",
                  summary.interrupted ? "Interrupted: " : "", countOf(summary.programs, "case"),
                  summary.discarded, countOf(summary.instructions, "instruction"),
                  formatSeconds(summary.wallSeconds), formatSeconds(summary.cpuSeconds),
                  summary.seed ? fmt::format(", seed {}", *summary.seed) : "");
  std::string engines = formatEngines(summary);
  for (const BlockTally &compiler : summary.compilers) {
    engines += formatBlocks(compiler);
  }
  const std::string functions =
      summary.functionsCompared + summary.functionsSkipped == 0
          ? ""
          : countFunctions(summary) + formatReasons(summary.skipReasons, "skipped");
  return heading + printable(engines + functions + formatMutants(summary)) +
         formatFindings(summary);
}

} // namespace lockstep::fuzz
