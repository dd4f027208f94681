#include "backend/ir/try.h"
#include "fuzz/abilities/abilities.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/refusal_watch.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/guided/evolving_source.h"
#include "fuzz/guided/guide.h"
#include "fuzz/guided/guided_source.h"
#include "fuzz/guided/scouting.h"
#include "fuzz/sources/file_source.h"
#include "fuzz/sources/mutant_source.h"
#include "fuzz/store/files.h"
#include "fuzz/store/out_folder.h"
#include "fuzz/text/quoting.h"
#include "oracle/engines/llvm/drawn_options.h"
#include "oracle/formats/load_case.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <random>
#include <set>

namespace lockstep::fuzz {
namespace {

constexpr Option kTimeOption{"--time", "TIME",
                             "How long to run, reduction included: 90s, 10m, 2h; by default 60s"};
constexpr Option kProgramsOption{"--programs", "N",
                                 "Run this many cases instead, with the same result every time"};
constexpr Option kSeedOption{"--seed", "S", "Decides the cases; by default a random one"};
constexpr Option kShardOption{"--shard", "I/N", "Run only the Ith of N shares, counted from 1"};
constexpr Option kCorpusOption{"--corpus", "PATH",
                               "A file or a folder of cases to run first, and then to mutate",
                               Option::Use::Repeated};
constexpr Option kFailFastOption{"--fail-fast", "", "Stop after the first new finding"};
constexpr Option kAimOption{"--aim", "REGEX",
                            "Favour cases that reach these functions or source files of LLVM"};
constexpr Option kNoCoverageOption{"--no-coverage", "",
                                   "Set no breakpoints in the compilers, and keep no cases"};

constexpr double kDefaultSeconds = 60;
constexpr double kShareForProbing = 1.0 / 3;
/// Functions of a corpus file that share a case, so that they do not keep the mutants waiting.
constexpr size_t kFunctionsTogether = 32;

Result<Shard> readShard(const Invocation &invocation) {
  constexpr unsigned kDecimal = 10;
  const std::string text = invocation.value(kShardOption).value_or("1/1");
  const auto [left, right] = llvm::StringRef(text).split('/');
  uint32_t number = 0;
  uint32_t count = 0;
  if (left.getAsInteger(kDecimal, number) || right.getAsInteger(kDecimal, count) || number == 0 ||
      number > count) {
    return badValue(kShardOption, text, "a shard such as 1/4, from 1/N to N/N");
  }
  return Shard{number - 1, count};
}

Result<std::vector<std::filesystem::path>> readCorpus(const Invocation &invocation) {
  std::vector<std::filesystem::path> corpus;
  for (const std::string &path : invocation.values(kCorpusOption)) {
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
      corpus.emplace_back(path);
    } else {
      std::ranges::move(LOCKSTEP_TRY(findCaseFiles(path)), std::back_inserter(corpus));
    }
  }
  std::ranges::sort(corpus);
  corpus.erase(std::ranges::unique(corpus).begin(), corpus.end());
  return corpus;
}

/// What a killed run left unreduced, then this shard's part of the corpus, which goes into
/// `options`.
std::vector<CaseFile> filesToRunFirst(const std::vector<std::filesystem::path> &corpus,
                                      CampaignOptions &options, Shard shard) {
  std::vector<CaseFile> files;
  // A run of so many programs must not depend on earlier runs.
  if (options.seconds) {
    for (const std::filesystem::path &path : OutFolder::unreducedIn(*options.out)) {
      if (Result<std::string> text = readFile(path)) {
        files.push_back({path.string(), std::move(*text)});
      }
    }
  }
  std::vector<CaseFile> share;
  share.reserve(shard.shareOf(corpus.size()));
  for (uint64_t position = 0; position < shard.shareOf(corpus.size()); ++position) {
    share.push_back({.path = corpus[shard.indexAt(position)].string(),
                     .inputs = CaseFile::Inputs::AlwaysChosen});
  }
  options.corpus.first = files.size();
  for (CaseFile &part : splitIntoFunctions(share, kFunctionsTogether)) {
    options.corpus.paths.push_back(part.path);
    files.push_back(std::move(part));
  }
  return files;
}

/// Nothing if no engine reads LLVM modules as they are written.
Result<std::optional<generators::LlvmAudience>>
llvmAudienceOf(const oracle::EngineRegistry &registry, std::span<const std::string> specs) {
  generators::LlvmAudience audience{.onlyGeneratesCode = true, .seesPoison = true};
  std::set<unsigned> conventions;
  bool readsLlvm = false;
  bool isForHost = true;
  for (const std::string &spec : specs) {
    const oracle::EngineInfo info = LOCKSTEP_TRY(createEngine(registry, spec))->info();
    // `clang` is of that family too, but reads C.
    const bool isLlvm = spec.starts_with("llvm") && info.family == "llvm";
    readsLlvm |= isLlvm;
    isForHost &= info.destination.target->isHost();
    conventions.insert(info.destination.target->conventions.begin(),
                       info.destination.target->conventions.end());
    audience.hasScalableVectors |= info.hasScalableVectors;
    audience.onlyGeneratesCode &= isLlvm && spec.contains("noopt");
    audience.seesPoison &= isLlvm && spec.contains("interpret");
  }
  audience.passes = oracle::passesNamedBy(specs);
  if (!isForHost) {
    audience.conventions.emplace(conventions.begin(), conventions.end());
  }
  return readsLlvm ? std::optional(audience) : std::nullopt;
}

/// Keeps generation inside what the engines can do, and gives `options` this shard's part of the
/// probes that went wrong.
Result<void> suitEngines(GeneratedSource &generated, const oracle::EngineRegistry &registry,
                         CampaignOptions &options, Shard shard) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const auto spent = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  std::vector<Limitations> limitations;
  for (const std::string &spec : options.engines) {
    ProbingOptions probing{.limits = options.limits};
    if (options.seconds) {
      const double left = *options.seconds * kShareForProbing - spent();
      const auto engines = static_cast<double>(options.engines.size() - limitations.size());
      probing.end = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                       std::chrono::duration<double>(left / engines));
    }
    const Abilities abilities = LOCKSTEP_TRY(abilitiesOf(registry, spec, probing));
    options.probesComeFirst |= abilities.isHopeless;
    // What a rebuild has lost must not be steered around.
    const bool isRebuild = options.base && isRebuildOf(spec, *options.base);
    const Abilities usual =
        isRebuild ? LOCKSTEP_TRY(abilitiesOf(registry, *options.base, probing)) : abilities;
    limitations.push_back({usual.cannot, usual.handsOn});
    if (describedCompilerOf(*LOCKSTEP_TRY(createEngine(registry, spec))) != nullptr) {
      limitations.back().cannot.add(abilities.broken);
    }
    for (uint64_t position = 0; position < shard.shareOf(abilities.failures.size()); ++position) {
      const auto &[name, text] = abilities.failures[shard.indexAt(position)];
      options.failedProbes.push_back({spec, name, text});
    }
  }
  generated.suit(limitations);
  if (auto audience = LOCKSTEP_TRY(llvmAudienceOf(registry, options.engines))) {
    generated.admitLlvmModules(*std::move(audience));
  }
  options.secondsSpent = spent();
  return {};
}

Result<WatchedCompilers> watchCompilers(const Invocation &invocation,
                                        const CampaignOptions &options) {
  if (invocation.has(kNoCoverageOption)) {
    return WatchedCompilers();
  }
  Result<WatchedCompilers> compilers =
      WatchedCompilers::create(*invocation.registry, options.engines, invocation.value(kAimOption));
  if (compilers) {
    for (const std::string &problem : compilers->problems()) {
      fmt::print(stderr, "lockstep: warning: {}\n", printable(problem));
    }
  }
  return compilers;
}

/// Races are left out of the usual mix if an engine could only call them unsupported.
Result<std::vector<const generators::Generator *>>
chooseGenerators(const Invocation &invocation, const CampaignOptions &options) {
  auto chosen = LOCKSTEP_TRY(readGenerators(invocation, {kMutation}));
  for (const std::string &spec : options.engines) {
    const auto engine = LOCKSTEP_TRY(createEngine(*invocation.registry, spec));
    if (!invocation.has(kGeneratorOption) && engine->codeLoader() == nullptr &&
        !engine->info().hasRaceCode) {
      std::erase_if(chosen, [](const generators::Generator *choice) { return choice->races; });
    }
  }
  return chosen;
}

/// The patch in a rebuild may be anywhere, so that gets every case.
oracle::Scouting scoutingOf(const oracle::EngineRegistry &registry,
                            const CampaignOptions &options) {
  const auto isRebuild = [&](const std::string &engine) {
    return options.base && isRebuildOf(engine, *options.base);
  };
  return llvm::any_of(options.engines, isRebuild) ? oracle::Scouting()
                                                  : scoutingFor(registry, options.engines);
}

Result<int> fuzz(const Invocation &invocation) {
  if (invocation.has(kTimeOption) && invocation.has(kProgramsOption)) {
    return fail("--time and --programs exclude each other");
  }
  if (invocation.has(kAimOption) &&
      (invocation.has(kNoCoverageOption) || invocation.has(kProgramsOption))) {
    return fail("--aim needs coverage, which a run with --no-coverage or --programs has not");
  }
  CampaignOptions options = LOCKSTEP_TRY(readJudgingOptions(invocation));
  const std::optional<uint64_t> programs = LOCKSTEP_TRY(invocation.number(kProgramsOption, 1));
  if (!programs) {
    options.seconds = LOCKSTEP_TRY(invocation.seconds(kTimeOption)).value_or(kDefaultSeconds);
  }
  options.seed = LOCKSTEP_TRY(invocation.number(kSeedOption)).value_or(std::random_device()());
  options.out = invocation.value(kOutOption).value_or(std::string(kDefaultOut));
  options.tracesFindings = !invocation.has(kNoCoverageOption);
  options.policy.openEnded = !programs;
  options.policy.casesSuitEngines = true;
  options.everyFunction = false;
  options.failsFast = invocation.has(kFailFastOption);

  const Shard shard = LOCKSTEP_TRY(readShard(invocation));
  GeneratedSource generated(LOCKSTEP_TRY(chooseGenerators(invocation, options)), *options.seed,
                            shard, programs);
  const std::vector<std::filesystem::path> corpus = LOCKSTEP_TRY(readCorpus(invocation));
  if (corpus.empty() && llvm::is_contained(invocation.values(kGeneratorOption), kMutation)) {
    return fail("-g mutation needs cases to mutate: give them with --corpus");
  }
  std::vector<CaseFile> first = filesToRunFirst(corpus, options, shard);
  const FileMutator mutator(Sieve(*invocation.registry, options.engines, options.base));
  std::unique_ptr<oracle::CaseSource> made;
  if (generated.choices().empty()) {
    options.policy.needsMutants = generated.size() != 0;
    options.casesAreLarge = std::ranges::any_of(corpus, oracle::isLlvmFile);
    made = std::make_unique<MutantSource>(generated, corpus, mutator, *options.seed, shard);
  } else {
    LOCKSTEP_TRY(suitEngines(generated, *invocation.registry, options, shard));
    made = std::make_unique<GuidedSource>(generated, corpus, mutator, *options.seed, shard);
  }
  std::unique_ptr<Guide> guide;
  if (options.seconds) {
    guide = std::make_unique<Guide>(
        generated.choices(), LOCKSTEP_TRY(watchCompilers(invocation, options)),
        scoutingOf(*invocation.registry, options), *options.out / kCorpusFolder);
    options.guide = guide.get();
  }
  FileSource files(std::move(first));
  files.readFor(LOCKSTEP_TRY(destinationsOf(*invocation.registry, options.engines)));
  const EvolvingSource evolving(*made, generated, *options.seed, shard);
  const Summary summary =
      LOCKSTEP_TRY(runCampaign(*invocation.registry, ChainedSource(files, evolving), options));
  return concludeRun(invocation, summary, options.policy, formatSummary(summary));
}

} // namespace

Command fuzzCommand() {
  return {"fuzz", "Generate cases, run them on each engine, and reduce what goes wrong",
          "lockstep fuzz -e llvm:O2,noopt,isel=global --time 10m",
          withJudgingOptions({kEngineOption, kGeneratorOption, kTimeOption, kProgramsOption,
                              kSeedOption, kJobsOption, kShardOption, kCorpusOption,
                              kFailFastOption, kAimOption, kNoCoverageOption, kOutOption}),
          fuzz};
}

} // namespace lockstep::fuzz
