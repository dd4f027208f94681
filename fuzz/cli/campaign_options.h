#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/cli/command.h"
#include "fuzz/store/summary.h"
#include "generators/generator.h"

#include <lockstep/result.h>

#include <string>
#include <string_view>
#include <vector>

// What the commands that run cases have in common.
namespace lockstep::fuzz {

inline constexpr Option kEngineOption{"-e,--engine", "ENGINE",
                                      "An engine to test; by default native, llvm:O0 and llvm:O2",
                                      Option::Use::Repeated};
inline constexpr Option kGeneratorOption{
    "-g,--generator", "GENERATOR", "A generator to use; by default all", Option::Use::Repeated};
inline constexpr Option kJobsOption{"-j,--jobs", "N", "Workers; by default the cores available"};
inline constexpr Option kOutOption{"--out", "DIR", "Where findings go; by default lockstep-out"};
inline constexpr Option kJunitOption{"--junit", "FILE", "Also write the results as JUnit XML"};
inline constexpr Option kCaseOption{"FILE", "", "A case: .lir, .ll or .bc", Option::Use::Required};

inline constexpr std::string_view kDefaultOut = "lockstep-out";

/// `own`, then `--hang-after` and `--json`.
std::vector<Option> withCommonOptions(std::vector<Option> own);
/// `own`, then `--known`, `--no-known`, `--base`, `--fail-on`, `--strict` and the common ones.
std::vector<Option> withJudgingOptions(std::vector<Option> own);

/// From the engines, the jobs and the common options. Nothing is known.
Result<CampaignOptions> readCommonOptions(const Invocation &invocation);
Result<CampaignOptions> readJudgingOptions(const Invocation &invocation);

/// `others` are names that may be given too, and stand for no generator.
Result<std::vector<const generators::Generator *>>
readGenerators(const Invocation &invocation, const std::vector<std::string_view> &others = {});

/// Prints a run's result, as JSON or else as `text`, and gives its exit status.
int concludeRun(const Invocation &invocation, const Summary &summary, const Policy &policy,
                std::string_view text);

} // namespace lockstep::fuzz
