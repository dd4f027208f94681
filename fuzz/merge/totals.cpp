#include "fuzz/merge/totals.h"

#include "fuzz/campaign/exit_status.h"
#include "fuzz/text/refusals.h"
#include "fuzz/triage/ledger.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace lockstep::fuzz {
namespace {

std::vector<PlacedRun> placeRuns(const Stored &stored) {
  std::multimap<int64_t, const StoredRun *> byStart;
  for (const auto &[name, run] : stored.runs) {
    byStart.emplace(run.record.startSeconds, &run);
  }
  std::vector<PlacedRun> runs;
  double idle = 0;
  double end = 0;
  for (const auto &[started, run] : byStart) {
    const auto sinceFirst = static_cast<double>(started - byStart.begin()->first);
    idle = std::max(idle, sinceFirst - end);
    runs.push_back({run, sinceFirst - idle});
    end = std::max(end, runs.back().start + run->record.summary.wallSeconds);
  }
  return runs;
}

void add(std::vector<EngineTally> &sums, const std::vector<EngineTally> &tallies) {
  for (const EngineTally &tally : tallies) {
    const auto found = std::ranges::find(sums, tally.spec, &EngineTally::spec);
    EngineTally &sum = found == sums.end() ? sums.emplace_back(tally.spec) : *found;
    for (const Count<EngineTally> &count : kEngineCounts) {
      sum.*count.member += tally.*count.member;
    }
    sum.cpuSeconds += tally.cpuSeconds;
    for (const auto &[reason, cases] : tally.reasons) {
      countRefusal(sum.reasons, reason, cases);
    }
  }
}

/// Records hold counts of blocks and not the blocks, so they cannot be added up.
void keepBest(std::vector<BlockTally> &best, const std::vector<BlockTally> &tallies) {
  for (const BlockTally &tally : tallies) {
    const auto found = std::ranges::find(best, tally.engines, &BlockTally::engines);
    if (found == best.end()) {
      best.push_back(tally);
    } else if (tally.blocks.reached > found->blocks.reached) {
      *found = tally;
    }
  }
}

void add(Coverage &sum, const Coverage &coverage) {
  for (const auto &[name, tally] : coverage.generators) {
    sum.generators[name].programs += tally.programs;
    sum.generators[name].discarded += tally.discarded;
    sum.generators[name].instructions += tally.instructions;
  }
  for (const auto &[op, groups] : coverage.ops) {
    for (const auto &[group, cases] : groups) {
      sum.ops[op][group] += cases;
    }
  }
}

Summary addStatistics(const std::vector<PlacedRun> &runs) {
  Summary sum;
  double repeatSeconds = 0;
  std::set<std::optional<uint64_t>> seeds;
  for (const auto &[run, start] : runs) {
    const Summary &summary = run->record.summary;
    for (const Count<Summary> &count :
         llvm::concat<const Count<Summary>>(kRunCounts, kFunctionCounts)) {
      sum.*count.member += summary.*count.member;
    }
    sum.cpuSeconds += summary.cpuSeconds;
    sum.wallSeconds = std::max(sum.wallSeconds, start + summary.wallSeconds);
    add(sum.engines, summary.engines);
    add(sum.pairs, summary.pairs);
    keepBest(sum.compilers, summary.compilers);
    sum.interrupted |= summary.interrupted || !run->record.finished;
    repeatSeconds += summary.repeatShare * summary.cpuSeconds;
    seeds.insert(summary.seed);
  }
  sum.repeatShare = sum.cpuSeconds > 0 ? repeatSeconds / sum.cpuSeconds : 0;
  sum.seed = seeds.size() == 1 ? *seeds.begin() : std::nullopt;
  return sum;
}

/// By id: the sightings in all runs, the time of the first, and what the last run took it for.
std::map<std::string, FindingRow> sightingsIn(const std::vector<PlacedRun> &runs) {
  std::map<std::string, FindingRow> sightings;
  for (const auto &[run, start] : runs) {
    for (const FindingRow &row : run->record.summary.findings) {
      const FindingRow none{.firstSeconds = start + row.firstSeconds};
      FindingRow &sum = sightings.try_emplace(row.id, none).first->second;
      sum.count += row.count;
      sum.firstSeconds = std::min(sum.firstSeconds, none.firstSeconds);
      sum.known = row.known;
      sum.otherEngines.insert(row.otherEngines.begin(), row.otherEngines.end());
    }
  }
  return sightings;
}

/// The ledger of a run tells bugs apart here too, so shards find what one long run would.
std::vector<FindingRow> countBugs(const Stored &stored, const std::vector<PlacedRun> &runs,
                                  double end) {
  const std::map<std::string, FindingRow> sightings = sightingsIn(runs);
  Ledger ledger;
  for (const auto &[id, filed] : stored.findings) {
    Finding finding = filed.finding;
    const auto seen = sightings.find(id);
    finding.known = seen == sightings.end() ? finding.known : seen->second.known;
    if (seen != sightings.end()) {
      finding.otherEngines.insert(seen->second.otherEngines.begin(),
                                  seen->second.otherEngines.end());
    }
    ledger.add(std::move(finding), seen == sightings.end() ? end : seen->second.firstSeconds);
    ledger.setFolder(id, filed.folder);
  }
  std::map<std::string, uint64_t> counts;
  for (const auto &[id, seen] : sightings) {
    if (ledger.has(id)) {
      counts[ledger.bugOf(id)] += seen.count;
    }
  }
  std::vector<FindingRow> rows = ledger.rows();
  for (FindingRow &row : rows) {
    // A run may have died between writing the folder and its record.
    row.count = std::max<uint64_t>(counts[row.id], 1);
  }
  return rows;
}

/// "2/8", or empty.
llvm::StringRef shardOf(const RunRecord &record) {
  llvm::StringRef previous;
  for (llvm::StringRef argument : record.arguments) {
    if (previous == "--shard" || argument.consume_front("--shard=")) {
      return argument;
    }
    previous = argument;
  }
  return {};
}

void noteAbsentShards(const Stored &stored, std::vector<std::string> &gaps) {
  constexpr unsigned kDecimal = 10;
  std::map<uint32_t, std::set<llvm::StringRef>> numbersByCount;
  for (const auto &[name, run] : stored.runs) {
    const auto [number, total] = shardOf(run.record).split('/');
    if (uint32_t count = 0; !total.getAsInteger(kDecimal, count)) {
      numbersByCount[count].insert(number);
    }
  }
  for (const auto &[count, numbers] : numbersByCount) {
    if (numbers.size() < count) {
      gaps.push_back(fmt::format("{} of {} shards left no record", count - numbers.size(), count));
    }
  }
}

/// Why a run exited with 2, or empty.
std::string failureOf(const RunRecord &record) {
  std::vector<std::string> causes = record.summary.errors;
  if (causes.empty() && record.finished) {
    const bool fuzzed = !record.arguments.empty() && record.arguments.front() == "fuzz";
    const Policy policy{.enginesNamed = fuzzed, .openEnded = record.summary.interrupted};
    causes = record.shortfalls.value_or(judgeRun(record.summary, policy).shortfalls);
  }
  return causes.empty() ? "" : causes.front();
}

void noteGaps(const Stored &stored, Totals &totals) {
  noteAbsentShards(stored, totals.gaps);
  for (const auto &[name, run] : stored.runs) {
    const llvm::StringRef shard = shardOf(run.record);
    const std::string who =
        run.file.string() + (shard.empty() ? "" : fmt::format(" (shard {})", shard.str()));
    if (!run.record.finished) {
      totals.gaps.push_back(who + " died or is still running, and counts as far as it got");
    }
    if (const std::string failure = failureOf(run.record); !failure.empty()) {
      totals.errors.push_back(fmt::format("{} met an error: {}", who, failure));
    }
  }
  for (const std::string &damage : stored.damage) {
    totals.errors.push_back("passed over " + damage);
  }
  totals.gaps.insert(totals.gaps.end(), totals.errors.begin(), totals.errors.end());
}

double programsBy(const RunRecord &record, double seconds) {
  const TimelinePoint last{record.summary.wallSeconds, record.summary.programs};
  if (seconds >= last.seconds) {
    return static_cast<double>(last.programs);
  }
  const auto next = std::ranges::find_if(
      record.timeline, [&](const TimelinePoint &point) { return point.seconds > seconds; });
  const TimelinePoint before = next == record.timeline.begin() ? TimelinePoint{} : next[-1];
  const TimelinePoint after = next == record.timeline.end() ? last : *next;
  return std::lerp(static_cast<double>(before.programs), static_cast<double>(after.programs),
                   (seconds - before.seconds) / (after.seconds - before.seconds));
}

} // namespace

Totals totalsOf(const Stored &stored) {
  Totals totals{.runs = placeRuns(stored)};
  noteGaps(stored, totals);
  totals.summary = addStatistics(totals.runs);
  // What one run left unreduced, a later one may have dealt with.
  totals.summary.unfinished =
      std::min<uint64_t>(totals.summary.unfinished, stored.unreduced.size());
  totals.summary.findings = countBugs(stored, totals.runs, totals.summary.wallSeconds);
  for (const PlacedRun &placed : totals.runs) {
    add(totals.coverage, placed.run->record.coverage);
  }
  return totals;
}

double programsBy(const Totals &totals, double seconds) {
  double programs = 0;
  for (const auto &[run, start] : totals.runs) {
    programs += seconds > start ? programsBy(run->record, seconds - start) : 0;
  }
  return programs;
}

} // namespace lockstep::fuzz
