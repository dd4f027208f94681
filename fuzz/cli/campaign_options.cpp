#include "fuzz/cli/campaign_options.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/campaign/exit_status.h"
#include "fuzz/store/json.h"
#include "fuzz/text/quoting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Threading.h>

#include <algorithm>
#include <iostream>

namespace lockstep::fuzz {
namespace {

constexpr Option kHangOption{"--hang-after", "TIME",
                             "CPU time after which a small case has hung; by default 2s"};
constexpr Option kKnownOption{"--known", "DIR", "More known findings, beside the built-in ones",
                              Option::Use::Repeated};
constexpr Option kNoKnownOption{"--no-known", "", "Treat no finding as known"};
constexpr Option kBaseOption{"--base", "ENGINE",
                             "Count a finding only if this engine gets the case right"};
constexpr Option kFailOnOption{"--fail-on", "ENGINE",
                               "Exit with 1 only for findings in this engine or the reference",
                               Option::Use::Repeated};
constexpr Option kStrictOption{"--strict", "", "Exit with 1 for a finding that does not repeat"};

constexpr uint64_t kMostJobs = 1024;

Result<std::vector<KnownCase>> readKnown(const Invocation &invocation) {
  if (invocation.has(kNoKnownOption)) {
    return {};
  }
  std::vector<KnownCase> known = LOCKSTEP_TRY(builtInKnownCases());
  for (const std::string &folder : invocation.values(kKnownOption)) {
    std::vector<KnownCase> more = LOCKSTEP_TRY(loadKnownCases(folder));
    std::ranges::move(more, std::back_inserter(known));
  }
  return known;
}

/// The run's engines that `wanted` stands for: itself, or else all those of that name.
std::vector<std::string> enginesMeantBy(const std::string &wanted,
                                        const std::vector<std::string> &engines) {
  std::vector<std::string> meant;
  std::ranges::copy_if(engines, std::back_inserter(meant),
                       [&](const std::string &engine) { return isSameEngine(engine, wanted); });
  if (meant.empty()) {
    std::ranges::copy_if(engines, std::back_inserter(meant),
                         [&](const std::string &spec) { return spec.starts_with(wanted + ":"); });
  }
  return meant;
}

Result<std::vector<std::string>> readFailOn(const Invocation &invocation,
                                            const std::vector<std::string> &engines) {
  std::vector<std::string> failOn;
  for (const std::string &wanted : invocation.values(kFailOnOption)) {
    const std::vector<std::string> meant = enginesMeantBy(wanted, engines);
    if (meant.empty() && wanted != oracle::kReferenceName) {
      LOCKSTEP_TRY(createEngine(*invocation.registry, wanted));
      std::cerr << printable(
          fmt::format("lockstep: warning: --fail-on {} names no engine of this run\n", wanted));
    }
    failOn.push_back(wanted);
    failOn.insert(failOn.end(), meant.begin(), meant.end());
  }
  return failOn;
}

} // namespace

std::vector<Option> withCommonOptions(std::vector<Option> own) {
  own.insert(own.end(), {kHangOption, kJsonOption});
  return own;
}

std::vector<Option> withJudgingOptions(std::vector<Option> own) {
  own.insert(own.end(), {kKnownOption, kNoKnownOption, kBaseOption, kFailOnOption, kStrictOption});
  return withCommonOptions(std::move(own));
}

Result<CampaignOptions> readCommonOptions(const Invocation &invocation) {
  CampaignOptions options{.arguments = invocation.arguments};
  for (const std::string &spec : invocation.values(kEngineOption)) {
    if (std::ranges::count(options.engines, spec) == 0) {
      options.engines.push_back(spec);
    }
  }
  options.policy.enginesNamed = !options.engines.empty();
  if (options.engines.empty()) {
    options.engines = {"native", "llvm:O0", "llvm:O2"};
  }
  const auto jobs = LOCKSTEP_TRY(invocation.number(kJobsOption, 1, kMostJobs));
  options.jobs = jobs.value_or(llvm::hardware_concurrency().compute_thread_count());
  options.limits.hangSeconds =
      LOCKSTEP_TRY(invocation.seconds(kHangOption)).value_or(options.limits.hangSeconds);
  return options;
}

Result<CampaignOptions> readJudgingOptions(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readCommonOptions(invocation));
  options.known = LOCKSTEP_TRY(readKnown(invocation));
  options.base = invocation.value(kBaseOption);
  options.policy.failOn = LOCKSTEP_TRY(readFailOn(invocation, options.engines));
  options.policy.strict = invocation.has(kStrictOption);
  return options;
}

Result<std::vector<const generators::Generator *>>
readGenerators(const Invocation &invocation, const std::vector<std::string_view> &others) {
  const std::vector<std::string> wanted = invocation.values(kGeneratorOption);
  std::vector<const generators::Generator *> chosen;
  std::vector<std::string_view> names = others;
  // In the table's order, so that the order of the flags does not change the cases.
  for (const generators::Generator &generator : generators::allGenerators()) {
    names.push_back(generator.name);
    if (wanted.empty() || std::ranges::count(wanted, generator.name) != 0) {
      chosen.push_back(&generator);
    }
  }
  for (const std::string &name : wanted) {
    if (generators::findGenerator(name) == nullptr && !llvm::is_contained(others, name)) {
      return fail(
          fmt::format("unknown generator '{}'; there are {}", name, fmt::join(names, ", ")));
    }
  }
  return chosen;
}

int concludeRun(const Invocation &invocation, const Summary &summary, const Policy &policy,
                std::string_view text) {
  std::cout << (invocation.has(kJsonOption) ? summaryJson(summary) : std::string(text))
            << std::flush;
  const Judgement judgement = judgeRun(summary, policy);
  for (const std::string &shortfall : judgement.shortfalls) {
    std::cerr << "lockstep: " + printable(shortfall) + "\n";
  }
  return judgement.status;
}

} // namespace lockstep::fuzz
