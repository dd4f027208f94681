#include "backend/ir/try.h"
#include "fuzz/campaign/deadline.h"
#include "fuzz/campaign/exit_status.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/performance/baseline.h"
#include "fuzz/performance/measure.h"
#include "fuzz/performance/programs.h"
#include "fuzz/performance/table.h"
#include "fuzz/store/files.h"
#include "fuzz/text/quoting.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr Option kFilesOption{
    "FILE", "", "Programs, or folders of them: .lir, .ll, .bc or .ks; by default the built-in ones",
    Option::Use::Repeated};
constexpr Option kOnlyProgramsOption{"--only", "TEXT",
                                     "Time only the programs whose name holds this"};
constexpr Option kRoundsOption{"--rounds", "N", "Turns that each engine takes; by default 9"};
constexpr Option kBaselineOption{
    "--baseline", "FILE", "The JSON of an earlier run; exit with 1 if the first engine is slower"};
constexpr Option kBenchOutOption{"--out", "DIR", "Also write the JSON to DIR/bench.json"};

constexpr uint64_t kMostRounds = 1000;

Result<std::vector<CaseFile>> readPrograms(const Invocation &invocation) {
  std::vector<CaseFile> programs;
  if (!invocation.has(kFilesOption)) {
    programs = builtInBenchPrograms();
  }
  for (const std::string &given : invocation.values(kFilesOption)) {
    std::vector<fs::path> paths{given};
    if (std::error_code ignored; fs::is_directory(given, ignored)) {
      paths = LOCKSTEP_TRY(findCaseFiles(given));
    }
    if (paths.empty()) {
      return fail(fmt::format("{}: holds no program", given));
    }
    for (const fs::path &path : paths) {
      if (std::ranges::count(programs, path.string(), &CaseFile::path) == 0) {
        programs.push_back({path.string()});
      }
    }
  }
  const std::string only = invocation.value(kOnlyProgramsOption).value_or("");
  std::erase_if(programs, [&](const CaseFile &program) { return !program.path.contains(only); });
  if (programs.empty()) {
    return badValue(kOnlyProgramsOption, only, "part of the name of a program");
  }
  return programs;
}

Result<BenchOptions> readOptions(const Invocation &invocation) {
  const CampaignOptions common = LOCKSTEP_TRY(readCommonOptions(invocation));
  BenchOptions options{.engines = common.engines, .limits = common.limits};
  options.rounds =
      LOCKSTEP_TRY(invocation.number(kRoundsOption, 1, kMostRounds)).value_or(options.rounds);
  if (isatty(STDERR_FILENO) != 0) {
    options.onProgram = [](const std::string &name) {
      std::cerr << printable(fmt::format("timing {}\n", name));
    };
  }
  return options;
}

Result<std::optional<BenchRun>> readBaseline(const Invocation &invocation,
                                             const BenchOptions &options) {
  const std::optional<std::string> path = invocation.value(kBaselineOption);
  if (!path) {
    return std::nullopt;
  }
  Result<BenchRun> baseline = parseBenchJson(LOCKSTEP_TRY(readFile(*path)));
  if (!baseline) {
    return fail(describeAt(*path, baseline.error()));
  }
  if (options.engines.size() < 2) {
    return fail("--baseline compares ratios, so it needs at least two engines");
  }
  return *std::move(baseline);
}

/// Made before the run, so that a bad path costs no wait.
Result<std::optional<fs::path>> prepareOutFile(const Invocation &invocation) {
  const std::optional<std::string> folder = invocation.value(kBenchOutOption);
  if (!folder) {
    return std::nullopt;
  }
  std::error_code error;
  if (fs::create_directories(*folder, error); error) {
    return fail(fmt::format("cannot make {}: {}", *folder, error.message()));
  }
  return fs::path(*folder) / kBenchFile;
}

bool hasFinding(const BenchRun &run) {
  return std::ranges::any_of(run.failures, [](const BenchFailure &failure) {
    return failure.kind != BenchFailure::kUnsupported;
  });
}

/// Unsupported is never a pass: an engine that was asked for must have been timed on something.
void requireEveryEngine(BenchRun &run) {
  if (!run.errors.empty() || hasFinding(run)) {
    return;
  }
  for (const std::string &engine : run.engines) {
    if (std::ranges::count(run.results, engine, &BenchResult::engine) == 0) {
      run.errors.push_back(fmt::format("engine '{}' could run nothing", engine));
    }
  }
}

/// A slowdown counts only if a second run, which replaces `run`, shows it too. Gives the verdict.
Result<std::string> judge(const BenchRun &baseline, BenchRun &run,
                          const std::function<Result<BenchRun>()> &measureAgain) {
  const BaselineComparison first = compareWithBaseline(baseline, run);
  if (first.programs == 0) {
    run.errors.push_back(fmt::format(
        "the baseline shares no program with this run on '{}' and another engine", run.engines[0]));
    return "";
  }
  if (!first.slowdowns.empty() && !hasFinding(run)) {
    std::cerr << "lockstep: slower than the baseline; measuring again to be sure\n";
    run = LOCKSTEP_TRY(measureAgain());
  }
  run.slowdowns = repeatedSlowdowns(first.slowdowns, compareWithBaseline(baseline, run).slowdowns);
  return formatSlowdowns(run) + fmt::format("Compared {} with the baseline: {} beyond the noise.\n",
                                            countOf(first.programs, "program"),
                                            run.slowdowns.empty()
                                                ? "no slowdown"
                                                : countOf(run.slowdowns.size(), "slowdown"));
}

Result<int> bench(const Invocation &invocation) {
  BenchOptions options = LOCKSTEP_TRY(readOptions(invocation));
  const FileSource programs(LOCKSTEP_TRY(readPrograms(invocation)));
  const std::optional<BenchRun> baseline = LOCKSTEP_TRY(readBaseline(invocation, options));
  const std::optional<fs::path> outFile = LOCKSTEP_TRY(prepareOutFile(invocation));

  const Deadline deadline(std::nullopt);
  options.shouldStop = [&] { return deadline.interrupted(); };
  const auto measureAll = [&] { return measure(*invocation.registry, programs, options); };
  BenchRun run = LOCKSTEP_TRY(measureAll());
  std::string verdict;
  if (baseline && !run.results.empty() && !deadline.interrupted()) {
    verdict = LOCKSTEP_TRY(judge(*baseline, run, measureAll));
  }
  requireEveryEngine(run);
  // A run that timed nothing, or was cut short, must not replace an earlier one.
  if (outFile && !run.results.empty() && !deadline.interrupted()) {
    if (const Result<void> written = writeFile(*outFile, benchJson(run)); !written) {
      run.errors.push_back(written.error().message);
    }
  }

  std::cout << (invocation.has(kJsonOption) ? benchJson(run)
                                            : printable(formatBenchTables(run) + verdict))
            << std::flush;
  for (const std::string &error : run.errors) {
    std::cerr << "lockstep: " + printable(error) + "\n";
  }
  const uint64_t failures = (hasFinding(run) ? 1 : 0) + run.slowdowns.size();
  return judgeRun({.regressions = failures, .errors = run.errors}, {}).status;
}

} // namespace

Command benchCommand() {
  return {"bench", "Compare the engines' compile time, run time and code size",
          "lockstep bench -e native -e llvm:O2 --baseline before.json",
          withCommonOptions({kFilesOption, kEngineOption, kOnlyProgramsOption, kRoundsOption,
                             kBaselineOption, kBenchOutOption}),
          bench};
}

} // namespace lockstep::fuzz
