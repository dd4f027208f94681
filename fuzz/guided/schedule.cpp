#include "fuzz/guided/schedule.h"

#include "fuzz/guided/guided_source.h"
#include "fuzz/sources/llvm_mutants.h"

#include <algorithm>
#include <cmath>

namespace lockstep::fuzz {
namespace {

/// CPU-seconds after which what a maker did counts half.
constexpr double kHalfLife = 10;
/// Each maker is taken to have had the average yield for this long, so that luck counts little.
constexpr double kPriorSeconds = 0.5;
/// New blocks are not bugs, so no generator's weight strays further than this factor.
constexpr double kMostFactor = 3;
constexpr double kMostNarrowFactor = 10;
/// Lets whole numbers express such factors.
constexpr double kWeightScale = 48;
/// Of the time. Neighbours find bugs in blocks that are not new, and only generators open new
/// ground.
constexpr double kLeastEvolution = 0.35;
constexpr double kMostEvolution = 0.75;

} // namespace

Schedule::Schedule(std::span<const generators::Generator *const> choices, bool isNarrow)
    : evolution_{kEvolution}, mostFactor_(isNarrow ? kMostNarrowFactor : kMostFactor) {
  for (const uint32_t weight : usualWeights(choices)) {
    const size_t index = accounts_.size();
    accounts_.push_back({index < choices.size() ? choices[index]->name : kMutation, weight});
  }
}

void Schedule::credit(std::string_view maker, double seconds, double yield) {
  const double kept = std::exp2(-seconds / kHalfLife);
  const auto update = [&](Account &account) {
    const double part = account.maker == maker ? 1 : 0;
    account.cases = account.cases * kept + part;
    account.seconds = account.seconds * kept + part * seconds;
    account.yield = account.yield * kept + part * yield;
  };
  std::ranges::for_each(accounts_, update);
  update(evolution_);
}

Schedule::Account Schedule::others() const {
  Account sum{.cases = 1, .seconds = kPriorSeconds, .yield = 1};
  for (const Account &account : accounts_) {
    sum.cases += account.cases;
    sum.seconds += account.seconds;
    sum.yield += account.yield;
  }
  return sum;
}

std::vector<uint32_t> Schedule::weights() const {
  const Account all = others();
  const double average = all.yield / all.seconds;
  std::vector<uint32_t> weights;
  for (const Account &account : accounts_) {
    const double rate =
        (account.yield + average * kPriorSeconds) / (account.seconds + kPriorSeconds);
    const double factor = std::clamp(rate / average, 1 / mostFactor_, mostFactor_);
    weights.push_back(std::lround(account.usualWeight * factor * kWeightScale));
  }
  return weights;
}

double Schedule::errandCost(double seconds) const {
  const double all = evolution_.seconds + seconds;
  return all > 0 ? seconds * (evolution_.cases + 1) / all : 1;
}

double Schedule::errandShare() const {
  const Account all = others();
  const double otherRate = all.yield / all.seconds;
  const double ownRate =
      (evolution_.yield + otherRate * kPriorSeconds) / (evolution_.seconds + kPriorSeconds);
  const double time = std::clamp(ownRate / (ownRate + otherRate), kLeastEvolution, kMostEvolution);
  const double otherCost = all.seconds / all.cases;
  const double ownCost = (evolution_.seconds + otherCost) / (evolution_.cases + 1);
  return time / ownCost / (time / ownCost + (1 - time) / otherCost);
}

} // namespace lockstep::fuzz
