#include "backend/ir/op_table.h"
#include "backend/ir/text/parse_basics.h"
#include "backend/ir/try.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/cli/junit.h"
#include "fuzz/cli/test_results.h"
#include "fuzz/conform/conformance.h"
#include "fuzz/conform/scorecard_file.h"
#include "fuzz/store/files.h"
#include "fuzz/store/out_folder.h"
#include "fuzz/text/case_text.h"
#include "fuzz/text/quoting.h"
#include "generators/builtins/builtin.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace lockstep::fuzz {
namespace {

using Status = TestResult::Status;

constexpr Option kOpOption{
    "--op", "OP", "An op or builtin to sweep, such as sadd.sat or ppc.cmpb; by default all",
    Option::Use::Repeated};
constexpr Option kTypeOption{"--type", "TYPE",
                             "A type to sweep, such as i24 or '<4 x f32>'; by default 26",
                             Option::Use::Repeated};
constexpr Option kExpectOption{"--expect", "FILE",
                               "Fail if a cell that passed in this scorecard is now unsupported"};

constexpr size_t kMostLossesShown = 20;

Result<std::vector<Op>> readOps(const Invocation &invocation) {
  const std::vector<std::string> wanted = invocation.values(kOpOption);
  for (const std::string &name : wanted) {
    if (!ir::findOp(name) && generators::builtins::findBuiltin(name) == nullptr) {
      return badValue(kOpOption, name, "an op of docs/ir.md, or a builtin such as ppc.cmpb");
    }
  }
  std::vector<Op> ops = generators::sweptOps();
  std::erase_if(ops, [&](Op op) {
    return !wanted.empty() && std::ranges::count(wanted, ir::nameOf(op)) == 0;
  });
  return ops;
}

std::vector<const generators::builtins::Builtin *> readBuiltins(const Invocation &invocation) {
  const std::vector<std::string> wanted = invocation.values(kOpOption);
  std::vector<const generators::builtins::Builtin *> builtins;
  for (const generators::builtins::Builtin &builtin : generators::builtins::allBuiltins()) {
    if (wanted.empty() || std::ranges::count(wanted, builtin.name) != 0) {
      builtins.push_back(&builtin);
    }
  }
  return builtins;
}

Result<std::vector<Type>> readTypes(const Invocation &invocation) {
  std::vector<Type> types;
  for (const std::string &text : invocation.values(kTypeOption)) {
    ir::Lexer lexer(text);
    const Result<Type> type = ir::parseType(lexer);
    if (!type || !type->isValue() || lexer.peek().kind != ir::Token::Kind::End) {
      return badValue(kTypeOption, text, "a type such as i24, f32, ptr or <4 x i32>");
    }
    if (std::ranges::count(types, *type) == 0) {
      types.push_back(*type);
    }
  }
  if (types.empty()) {
    types.assign(generators::sweptTypes().begin(), generators::sweptTypes().end());
  }
  return types;
}

Result<Passes> readExpected(const Invocation &invocation, const CampaignOptions &options) {
  const std::optional<std::string> path = invocation.value(kExpectOption);
  if (!path) {
    return {};
  }
  Result<Passes> passes = parseExpectedPasses(LOCKSTEP_TRY(readFile(*path)), options.engines);
  if (!passes) {
    return fail(describeAt(*path, passes.error()));
  }
  return passes;
}

void describeFailure(TestResult &result, const Attribution &attribution, const Policy &policy) {
  const auto [fails, word] = weigh(attribution, policy);
  result.status = fails ? Status::Failed : Status::Skipped;
  result.message = fmt::format("{} ({})", oracle::nameOf(attribution.disagreement.kind), word);
  result.details = formatDisagreement(attribution.disagreement, {});
}

std::vector<TestResult> resultsOf(const Conformance &conformance, const Passes &expected,
                                  const Policy &policy) {
  const Scorecard &scorecard = conformance.scorecard;
  std::vector<TestResult> results;
  for (size_t engine = 0; engine < scorecard.engines.size(); ++engine) {
    const EngineScores &scores = scorecard.engines[engine];
    for (size_t cell = 0; cell < scorecard.cells.size(); ++cell) {
      const Score &score = scores.scores[cell];
      if (score.mark == Mark::NotRun) {
        continue;
      }
      TestResult &result = results.emplace_back(scores.spec, scorecard.cells[cell].name());
      if (score.mark == Mark::Unsupported) {
        const bool lost = isLost(expected, scores, scorecard.cells[cell], score);
        result.status = lost ? Status::Failed : Status::Skipped;
        result.message = (lost ? "no longer supported: " : "unsupported: ") + score.reason;
      } else if (score.mark == Mark::Fail) {
        const auto found = conformance.attributions.find({engine, cell});
        describeFailure(result,
                        found != conformance.attributions.end() ? found->second
                                                                : Attribution{score.disagreement},
                        policy);
      }
    }
  }
  return results;
}

std::string formatLosses(const Scorecard &scorecard, const Passes &expected) {
  std::string text;
  size_t count = 0;
  for (const EngineScores &engine : scorecard.engines) {
    for (size_t index = 0; index < scorecard.cells.size(); ++index) {
      const generators::Cell &cell = scorecard.cells[index];
      if (isLost(expected, engine, cell, engine.scores[index]) && ++count <= kMostLossesShown) {
        text +=
            fmt::format("  {}: {}: {}\n", engine.spec, cell.name(), engine.scores[index].reason);
      }
    }
  }
  if (count == 0) {
    return {};
  }
  return printable(fmt::format("No longer supported: {}\n{}{}", countOf(count, "cell"), text,
                               count > kMostLossesShown ? "  ...\n" : ""));
}

Result<void> store(const Scorecard &scorecard, const std::filesystem::path &out) {
  return LOCKSTEP_TRY(OutFolder::open(out))->put(out / kScorecardFile, scorecardJson(scorecard));
}

Result<int> conform(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readJudgingOptions(invocation));
  options.out = invocation.value(kOutOption).value_or(std::string(kDefaultOut));
  const Passes expected = LOCKSTEP_TRY(readExpected(invocation, options));
  const std::vector<Op> ops = LOCKSTEP_TRY(readOps(invocation));
  const SweepSource source(ops, LOCKSTEP_TRY(readTypes(invocation)), readBuiltins(invocation));
  if (source.cells().empty()) {
    return fail("none of these ops is swept on any of these types; a cast counts under the type "
                "of its operand");
  }
  Conformance result = LOCKSTEP_TRY(runConformance(*invocation.registry, source, options));

  const std::string losses = formatLosses(result.scorecard, expected);
  // Replacing the scorecard that was expected would let the next run pass.
  std::error_code absent;
  const bool wouldHideLosses = (!losses.empty() || result.summary.notRun != 0) &&
                               invocation.has(kExpectOption) &&
                               std::filesystem::equivalent(*invocation.value(kExpectOption),
                                                           *options.out / kScorecardFile, absent);
  if (result.summary.programs != 0 && !wouldHideLosses) {
    LOCKSTEP_TRY(store(result.scorecard, *options.out));
  }
  if (const std::optional<std::string> path = invocation.value(kJunitOption)) {
    LOCKSTEP_TRY(
        writeFile(*path, formatJunit("conform", resultsOf(result, expected, options.policy))));
  }
  if (invocation.has(kJsonOption)) {
    std::cerr << losses;
  }
  const std::string text =
      printable(formatScorecard(result.scorecard)) + "\n" + losses + formatSummary(result.summary);
  result.summary.regressions = losses.empty() ? 0 : 1;
  return concludeRun(invocation, result.summary, options.policy, text);
}

} // namespace

Command conformCommand() {
  return {"conform", "Sweep every op, type and operand shape, and print a scorecard",
          "lockstep conform -e llvm:O2 --op add --op sub --type i128",
          withJudgingOptions({kEngineOption, kOpOption, kTypeOption, kExpectOption, kJobsOption,
                              kOutOption, kJunitOption}),
          conform};
}

} // namespace lockstep::fuzz
