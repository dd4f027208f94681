#include "fuzz/abilities/abilities.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/answer_cache.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/text/quoting.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <iostream>
#include <optional>
#include <utility>

namespace lockstep::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

/// Says on standard error how far the probing has come. Answers from the cache pass in silence.
class ProbingProgress {
public:
  ProbingProgress(std::string spec, bool isShown) : spec_(std::move(spec)), isShown_(isShown) {}

  void begin(const Round &round) {
    constexpr std::chrono::seconds kInterval(2);
    if (Clock::now() >= nextLine_) {
      say(fmt::format("probing what {} can do: round {} of {}", spec_, round.number + 1,
                      round.count));
      nextLine_ = Clock::now() + kInterval;
    }
  }

  void end(const Abilities &answers) const {
    for (const FailedProbe &failure : answers.failures) {
      say(fmt::format("{} fails the probe '{}'", spec_, failure.name));
    }
  }

  void cutShort(const Round &round) const {
    say(fmt::format("{} rounds of probing are left for the next run of {}",
                    round.count - round.number, spec_));
  }

private:
  void say(const std::string &line) const {
    if (isShown_) {
      std::cerr << printable("lockstep: " + line + "\n");
    }
  }

  std::string spec_;
  bool isShown_;
  Clock::time_point nextLine_;
};

void explain(std::map<std::string, std::string> &reasons, const oracle::Profile &profile,
             const std::function<std::string(llvm::StringRef name)> &reasonFor) {
  const std::string entries = formatProfile(profile);
  for (const llvm::StringRef entry : llvm::split(entries, ',')) {
    llvm::StringRef name = entry.split(':').first;
    name.consume_front("vector.");
    reasons.emplace(entry.str(), reasonFor(name));
  }
}

} // namespace

Result<Abilities> abilitiesOf(const oracle::EngineRegistry &registry, const std::string &spec,
                              const ProbingOptions &options) {
  const std::optional<oracle::Outsider> outsider =
      LOCKSTEP_TRY(createEngine(registry, spec))->outsider();
  if (!outsider) {
    return {};
  }
  const Thoroughness thoroughness =
      outsider->takesWholeIr ? Thoroughness::FallBacks : options.thoroughness;
  const auto isLate = [end = options.end] { return Clock::now() >= end; };
  AnswerCache cache(registry, *outsider, options.limits, isLate);
  ProbingProgress progress(spec, thoroughness == Thoroughness::EveryOp);
  const auto keeper = [&](const Round &round) -> Result<std::optional<Abilities>> {
    const auto ask = [&]() -> Result<Abilities> {
      if (isLate()) {
        return fail("time is up");
      }
      progress.begin(round);
      Abilities answers = LOCKSTEP_TRY(round.ask());
      progress.end(answers);
      return answers;
    };
    const std::string topic = fmt::format("round {} {}", round.number, options.limits.hangSeconds);
    Result<Abilities> answers = cache.answer(topic, ask);
    if (!answers && isLate()) {
      progress.cutShort(round);
      return std::nullopt;
    }
    return LOCKSTEP_TRY(std::move(answers));
  };
  Result<Abilities> abilities = interview(cache, spec, outsider->excluded, thoroughness, keeper);
  if (!abilities) {
    std::cerr << printable(
        fmt::format("lockstep: warning: cannot probe {}: {}\n", spec, abilities.error().message));
    return Abilities{outsider->excluded};
  }
  return abilities;
}

std::map<std::string, std::string> reasonsFor(const Abilities &abilities, oracle::Engine &engine) {
  std::map<std::string, std::string> reasons;
  const oracle::DescribedCompiler *described = describedCompilerOf(engine);
  std::string stated = described != nullptr ? "the engine file says so"
                                            : "it is left out for this release, target or emulator";
  if (described != nullptr) {
    explain(reasons, described->unwritable(), [&](llvm::StringRef) {
      return fmt::format("the format '{}' cannot say it", described->formatName());
    });
  }
  explain(reasons, engine.outsider().value_or(oracle::Outsider()).excluded,
          [&](llvm::StringRef) { return stated; });
  explain(reasons, abilities.cannot, [&](llvm::StringRef name) {
    const auto refusal = abilities.refusals.find(name.str());
    if (refusal == abilities.refusals.end()) {
      return stated;
    }
    // So that refusals which differ only in naming their entry are shown together.
    llvm::StringRef words = refusal->second;
    return words.consume_back(" " + name.str()) ? words.str() + " that" : refusal->second;
  });
  return reasons;
}

} // namespace lockstep::fuzz
