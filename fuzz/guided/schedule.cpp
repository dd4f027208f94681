#include "fuzz/guided/schedule.h"

#include "fuzz/guided/guided_source.h"
#include "fuzz/sources/llvm_mutants.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace lockstep::fuzz {
namespace {

/// CPU-seconds after which what a maker did counts half.
constexpr double kHalfLife = 10;
/// Each maker is taken to have had the average yield for this long, so that luck counts little.
constexpr double kPriorSeconds = 0.5;
/// New blocks are not bugs, so no generator's weight strays further than this factor.
constexpr double kMostFactor = 2;
/// How many times the weight of all others the favoured generators have together.
constexpr double kFavour = 5;
/// Lets whole numbers express such factors.
constexpr double kWeightScale = 48;
/// Of the time. Neighbours find bugs in blocks that are not new, and only generators open new
/// ground and show which blocks are rare. So the limit rises, and is half-way after so many
/// CPU-seconds. Evolution gets at least half of it.
constexpr double kFirstLimit = 0.1;
constexpr double kLastLimit = 0.75;
constexpr double kRisingSeconds = 100;

} // namespace

Schedule::Schedule(std::span<const generators::Generator *const> choices,
                   std::span<const std::string_view> favoured)
    : evolution_{kEvolution} {
  double ofFavoured = 0;
  double ofOthers = 0;
  for (const generators::Generator *choice : choices) {
    (llvm::is_contained(favoured, choice->name) ? ofFavoured : ofOthers) += choice->weight;
  }
  // The sum stays as it is, and so does the share of mutants.
  const double scale = (ofFavoured + ofOthers) / (kFavour + 1);
  for (const uint32_t weight : usualWeights(choices)) {
    const size_t index = accounts_.size();
    Account &account =
        accounts_.emplace_back(index < choices.size() ? choices[index]->name : kMutation, weight);
    if (index < choices.size() && ofFavoured != 0 && ofFavoured < kFavour * ofOthers) {
      const bool isFavoured = llvm::is_contained(favoured, account.maker);
      account.usualWeight *= scale * (isFavoured ? kFavour / ofFavoured : 1 / ofOthers);
    }
  }
}

void Schedule::multiply(std::span<const std::string> makers, double factor) {
  for (Account &account : accounts_) {
    account.usualWeight *= llvm::is_contained(makers, account.maker) ? factor : 1;
  }
}

void Schedule::credit(std::string_view maker, double seconds, double yield) {
  allSeconds_ += seconds;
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
    const double factor = std::clamp(rate / average, 1 / kMostFactor, kMostFactor);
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
  const double most =
      std::lerp(kFirstLimit, kLastLimit, allSeconds_ / (allSeconds_ + kRisingSeconds));
  const double time = std::clamp(ownRate / (ownRate + otherRate), most / 2, most);
  const double otherCost = all.seconds / all.cases;
  const double ownCost = (evolution_.seconds + otherCost) / (evolution_.cases + 1);
  return time / ownCost / (time / ownCost + (1 - time) / otherCost);
}

} // namespace lockstep::fuzz
