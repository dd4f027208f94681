#include "oracle/judge/race_check.h"

#include "oracle/case/case_file.h"
#include "oracle/case/compare.h"
#include "oracle/case/outcome_text.h"
#include "oracle/case/race.h"
#include "oracle/case/target_images.h"
#include "oracle/machine/threads/real_threads.h"
#include "oracle/machine/threads/schedules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace lockstep::oracle {
namespace {

using namespace std::chrono_literals;

constexpr RoundBudget kRoundsWithClaims{50'000, 30ms, 200'000};
constexpr RoundBudget kRoundsWithoutClaims{200, 300us, 500};
constexpr size_t kShownOutcomes = 4;

/// What is known of one race before any engine runs it.
class RaceRules {
public:
  RaceRules(const Case &subject, const RaceAnswer &answer)
      : module_(subject.module), answer_(answer),
        threads_(std::span(subject.calls).subspan(answer.firstCall, answer.threads)),
        types_(resultTypes(module_, threads_)) {
    for (const RaceClaim &claim : subject.claims) {
      if (claim.race == threads_.front().race) {
        claims_.push_back(&claim);
      }
    }
  }

  std::span<const Call> threads() const { return threads_; }
  std::span<const RaceClaim *const> claims() const { return claims_; }

  /// What was expected instead, if an outcome is wrong. `fits` says whether it is as stated.
  std::optional<std::string> brokenClaim(llvm::function_ref<bool(const Expectation &)> fits) const {
    for (const RaceClaim *claim : claims_) {
      if (claim->kind == RaceClaim::Kind::Always && !fits(claim->outcome)) {
        return format(claim->outcome);
      }
      if (claim->kind == RaceClaim::Kind::Never && fits(claim->outcome)) {
        return "never " + format(claim->outcome);
      }
    }
    return std::nullopt;
  }

  std::optional<std::string> objection(const Outcome &outcome, const Addresses &addresses,
                                       const Target &target) const {
    const auto fits = [&](const Expectation &stated) {
      const std::optional<Expectation> placed = withPointersAsBytes(stated, addresses, target);
      return matches(placed ? *placed : stated, outcome, addresses);
    };
    if (std::ranges::any_of(answer_.outcomes, fits)) {
      // If a claim rules it out, the claim is wrong and not the engine.
      return std::nullopt;
    }
    return answer_.onlyRightOnes ? formatRightOutcomes() : brokenClaim(fits);
  }

  std::string format(const Expectation &outcome) const {
    const std::string whole = formatExpectation(module_, types_, outcome);
    llvm::StringRef text = whole;
    text.consume_front("== ");
    text.consume_back(", nothing else");
    return text == "nothing else" ? "no change" : text.str();
  }

  std::string format(const Outcome &outcome, const Addresses &addresses) const {
    return format(observe(module_, outcome, addresses, answer_.outcomes.front()));
  }

  std::string formatRightOutcomes() const {
    std::vector<std::string> texts;
    for (const Expectation &outcome : answer_.outcomes) {
      if (texts.size() == kShownOutcomes) {
        texts.push_back(fmt::format("one of {} more", answer_.outcomes.size() - texts.size()));
        break;
      }
      texts.push_back(format(outcome));
    }
    return fmt::to_string(fmt::join(texts, "; or "));
  }

private:
  const Module &module_;
  const RaceAnswer &answer_;
  std::span<const Call> threads_;
  std::vector<Type> types_;
  std::vector<const RaceClaim *> claims_;
};

class RaceTrial {
public:
  RaceTrial(const Case &subject, const RaceAnswer &answer, RaceCode &code, const Target &target)
      : subject_(subject), answer_(answer), code_(code), target_(target), rules_(subject, answer) {}

  RaceVerdict run(llvm::function_ref<void()> onProgress) && {
    if (answer_.exhaustive) {
      tryEverySchedule(onProgress);
    }
    if (code_.inProcess() == nullptr) {
      if (!answer_.exhaustive) {
        verdict_.incomplete = "it is too long to explore, and real threads cannot run its code";
      }
      return std::move(verdict_);
    }
    // Code that is known to be wrong might never end.
    if (!verdict_.disagreement && (!rules_.claims().empty() || isFirstRace())) {
      onProgress();
      tryRealThreads();
    }
    return std::move(verdict_);
  }

private:
  bool isFirstRace() const {
    return std::ranges::all_of(std::span(subject_.calls).first(answer_.firstCall),
                               [](const Call &call) { return call.race == 0; });
  }

  std::optional<std::string> objection(const Outcome &outcome) const {
    return rules_.objection(outcome, code_.addresses(), target_);
  }

  void disagree(BadSchedule bad) {
    verdict_.disagreement = {
        .kind = bad.serial ? FindingKind::WrongCode : FindingKind::NotAtomic,
        .call = answer_.firstCall,
        .expected = bad.outcome ? *objection(*bad.outcome) : "every thread ends",
        .got = bad.outcome ? rules_.format(*bad.outcome, code_.addresses()) : bad.mishap,
        .detail = std::move(bad.text),
        .litmusTest = std::move(bad.litmusTest)};
  }

  void tryEverySchedule(llvm::function_ref<void()> onProgress) {
    const auto isRight = [&](const Outcome &outcome) { return !objection(outcome); };
    explored_ = exploreSchedules(subject_.module, code_, rules_.threads(), isRight, onProgress);
    if (explored_.bad) {
      disagree(*std::move(explored_.bad));
    } else {
      verdict_.incomplete = explored_.incomplete;
    }
  }

  void tryRealThreads() {
    const bool claims = !rules_.claims().empty();
    const std::vector<Tally> tallies = runOnRealThreads(
        *code_.inProcess(), rules_.threads(), claims ? kRoundsWithClaims : kRoundsWithoutClaims);
    const auto wrong = std::ranges::find_if(
        tallies, [&](const Tally &tally) { return objection(tally.outcome).has_value(); });
    if (wrong != tallies.end()) {
      disagree({.outcome = wrong->outcome, .text = formatHistogram(tallies)});
    } else if (claims) {
      verdict_.histogram = formatHistogram(tallies);
    }
  }

  std::string formatHistogram(std::span<const Tally> tallies) const {
    std::vector<std::string> calls;
    for (const Call &thread : rules_.threads()) {
      calls.push_back(formatCall(subject_.module, thread));
    }
    std::string text = fmt::format("{}\n", fmt::join(calls, " || "));
    for (const Tally &tally : tallies) {
      text +=
          fmt::format("{:8}  {}{}\n", tally.rounds, rules_.format(tally.outcome, code_.addresses()),
                      objection(tally.outcome) ? "  WRONG" : "");
    }
    if (const unsigned cores = availableCores(); cores < answer_.threads) {
      text += fmt::format("  too few cores: {} threads took turns on {}\n", answer_.threads, cores);
    }
    for (const RaceClaim *claim : rules_.claims()) {
      if (claim->kind == RaceClaim::Kind::Sometimes) {
        text += remarkIfUnseen(claim->outcome, tallies);
      }
    }
    return text;
  }

  std::string remarkIfUnseen(const Expectation &permitted, std::span<const Tally> tallies) const {
    const auto fits = [&](const Outcome &outcome) {
      return matches(permitted, outcome, code_.addresses());
    };
    if (std::ranges::any_of(tallies, fits, &Tally::outcome)) {
      return {};
    }
    const bool impossible = answer_.exhaustive && explored_.incomplete.empty() &&
                            std::ranges::none_of(explored_.outcomes, fits);
    return fmt::format("  never seen: {}, which is permitted{}\n", rules_.format(permitted),
                       impossible ? ", but which this code cannot give on x86" : "");
  }

  const Case &subject_;
  const RaceAnswer &answer_;
  RaceCode &code_;
  const Target &target_;
  RaceRules rules_;
  Exploration explored_;
  RaceVerdict verdict_;
};

} // namespace

RaceVerdict checkRace(const Case &subject, const RaceAnswer &answer, RaceCode &code,
                      const Target &target, llvm::function_ref<void()> onProgress) {
  return RaceTrial(subject, answer, code, target).run(onProgress);
}

std::optional<Disagreement> checkClaims(const Case &subject, const RaceAnswer &answer) {
  const RaceRules rules(subject, answer);
  for (const Expectation &outcome : answer.outcomes) {
    const auto fits = [&](const Expectation &stated) { return implies(outcome, stated); };
    if (std::optional<std::string> claim = rules.brokenClaim(fits)) {
      return Disagreement{.kind = FindingKind::WrongExpectation,
                          .call = answer.firstCall,
                          .expected = *std::move(claim),
                          .got = rules.format(outcome)};
    }
  }
  for (const RaceClaim *claim : rules.claims()) {
    const auto fits = [&](const Expectation &outcome) { return implies(outcome, claim->outcome); };
    if (claim->kind == RaceClaim::Kind::Sometimes && answer.onlyRightOnes &&
        std::ranges::none_of(answer.outcomes, fits)) {
      return Disagreement{.kind = FindingKind::WrongExpectation,
                          .call = answer.firstCall,
                          .expected = "sometimes " + rules.format(claim->outcome),
                          .got = rules.formatRightOutcomes()};
    }
  }
  return std::nullopt;
}

} // namespace lockstep::oracle
