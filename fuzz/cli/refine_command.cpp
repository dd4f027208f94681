#include "backend/ir/try.h"
#include "fuzz/campaign/deadline.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/refine/search.h"
#include "fuzz/store/files.h"
#include "fuzz/text/quoting.h"
#include "oracle/case/llvm_source.h"
#include "oracle/system/process_tree.h"

#include <fmt/format.h>

namespace lockstep::fuzz {
namespace {

constexpr Option kPairFilesOption{"FILE", "", "One LLVM file with @src and @tgt, or two to compare",
                                  Option::Use::RepeatedAndRequired};
constexpr Option kSearchTimeOption{
    "--time", "TIME", "Search this long; by default a fixed number of inputs, for at most 10s"};

constexpr double kDefaultSearchSeconds = 10;
constexpr uint32_t kDefaultRounds = 32;
/// What JSON calls the side that is judged.
constexpr std::string_view kTargetEngine = "target";

/// Each pair gets a round in turn, and its first whatever the time.
Result<void> searchAll(std::span<const RewritePair> pairs, std::span<PairState> states,
                       Deadline &deadline, uint32_t rounds) {
  const auto isSettled = [](const PairState &state) { return state.isSettled(); };
  for (uint32_t round = 0; round < rounds && !std::ranges::all_of(states, isSettled); ++round) {
    const auto isTimeUp = [&] {
      return deadline.reached() && (round > 0 || deadline.interrupted());
    };
    for (size_t index = 0; index < pairs.size(); ++index) {
      if (isTimeUp()) {
        return {};
      }
      if (!states[index].isSettled()) {
        LOCKSTEP_TRY(searchFurther(pairs[index], states[index], isTimeUp));
      }
    }
  }
  return {};
}

bool isExhaustive(const RewritePair &pair, const PairState &state) {
  return state.hasTriedAll && state.open == 0 && dependsOnArgumentsAlone(pair);
}

std::string formatConclusion(const RewritePair &pair, const PairState &state) {
  if (state.counterexample) {
    return fmt::format("{} may not replace {}.\n\n{}", pair.targetTitle, pair.sourceTitle,
                       *state.counterexample);
  }
  if (state.compared == 0) {
    return fmt::format("{}: skipped: {}\n", pair.sourceTitle, state.reason);
  }
  const std::string calls = countOf(state.compared, "call");
  if (isExhaustive(pair, state)) {
    return fmt::format("No counterexample for {}: every input was tried ({}), poison included but "
                       "not undef.\n",
                       pair.targetTitle, calls);
  }
  const std::string text =
      fmt::format("No counterexample in {}. That is no proof that {} may replace {}.\n", calls,
                  pair.targetTitle, pair.sourceTitle);
  return state.open == 0 ? text
                         : fmt::format("{}    {} more could not be judged: {}\n", text, state.open,
                                       state.reason);
}

void addToSummary(const RewritePair &pair, const PairState &state, Summary &summary) {
  const uint32_t instructions = oracle::instructionCount(pair.source);
  ++summary.programs;
  summary.instructions += instructions;
  if (state.compared == 0) {
    ++summary.discarded;
    ++summary.functionsSkipped;
    ++summary.skipReasons[state.reason];
    return;
  }
  ++summary.functionsCompared;
  ++summary.engines.front().ran;
  if (state.counterexample) {
    summary.findings.push_back(
        {.id = "wrong-code-" + shortHash(pair.source.llvm->text() + pair.target.llvm->text()),
         .title = fmt::format("{} may not replace {}", pair.targetTitle, pair.sourceTitle),
         .engine = std::string(kTargetEngine),
         .instructions = instructions,
         .count = 1});
  }
}

Result<int> refine(const Invocation &invocation) {
  const std::vector<std::string> paths = invocation.values(kPairFilesOption);
  if (paths.size() > 2) {
    return fail("refine takes one file, or two");
  }
  const std::optional<double> seconds = LOCKSTEP_TRY(invocation.seconds(kSearchTimeOption));
  std::vector<std::string> lacking;
  const std::vector<RewritePair> pairs = LOCKSTEP_TRY(readPairs(paths, lacking));
  std::vector<PairState> states(pairs.size());
  Deadline deadline(seconds.value_or(kDefaultSearchSeconds));
  LOCKSTEP_TRY(searchAll(pairs, states, deadline, seconds ? UINT32_MAX : kDefaultRounds));

  Summary summary{.cpuSeconds = oracle::cpuSecondsSoFar(),
                  .wallSeconds = deadline.elapsed(),
                  .engines = {{.spec = std::string(kTargetEngine)}},
                  .interrupted = deadline.interrupted()};
  summary.engines.front().cpuSeconds = summary.cpuSeconds;
  std::string text;
  for (size_t index = 0; index < pairs.size(); ++index) {
    text += formatConclusion(pairs[index], states[index]);
    addToSummary(pairs[index], states[index], summary);
    summary.rewrites.push_back({pairs[index].name, states[index].compared,
                                isExhaustive(pairs[index], states[index]),
                                states[index].counterexample.value_or("")});
  }
  for (const std::string &name : lacking) {
    constexpr std::string_view kReason = "nothing is defined to replace it";
    text += fmt::format("@{}: skipped: {}\n", name, kReason);
    ++summary.functionsSkipped;
    ++summary.skipReasons[std::string(kReason)];
  }
  if (pairs.size() + lacking.size() > 1) {
    text += countFunctions(summary);
  }
  return concludeRun(invocation, summary, {}, printable(text));
}

} // namespace

Command refineCommand() {
  return {"refine",
          "Look for an input on which @tgt may not replace @src",
          "lockstep refine fold.ll --time 10s",
          {kPairFilesOption, kSearchTimeOption, kJsonOption},
          refine};
}

} // namespace lockstep::fuzz
