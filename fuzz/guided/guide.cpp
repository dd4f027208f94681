#include "fuzz/guided/guide.h"

#include "backend/ir/try.h"
#include "fuzz/store/files.h"

#include <algorithm>
#include <cmath>

namespace lockstep::fuzz {
namespace {

/// How many novel cases a new bug is worth.
constexpr double kYieldOfBug = 50;
/// Seconds of the engines' time after which what a maker did counts half.
constexpr double kHalfLife = 30;
/// Each maker is taken to have had the average yield for this long, so that luck counts little.
constexpr double kPriorSeconds = 1;
/// Features say little of a compiler's folds, so no weight strays further than this factor.
constexpr double kMostFactor = 2;
/// Lets whole numbers express such factors.
constexpr double kWeightScale = 16;
constexpr size_t kParentsInPlan = 8;

} // namespace

Result<std::unique_ptr<Guide>> Guide::create(std::span<const generators::Generator *const> choices,
                                             std::optional<std::filesystem::path> corpus) {
  oracle::SeenCoverage seen = LOCKSTEP_TRY(oracle::SeenCoverage::create());
  return std::make_unique<Guide>(choices, std::move(corpus), std::move(seen));
}

Guide::Guide(std::span<const generators::Generator *const> choices,
             std::optional<std::filesystem::path> corpus, oracle::SeenCoverage seen)
    : corpus_(std::move(corpus)), seen_(std::move(seen)) {
  for (const uint32_t weight : usualWeights(choices)) {
    const size_t index = accounts_.size();
    accounts_.push_back({index < choices.size() ? choices[index]->name : kMutation, weight});
  }
}

Plan Guide::plan(std::string profile) {
  const std::scoped_lock lock(mutex_);
  Plan plan{.profile = std::move(profile)};
  double seconds = kPriorSeconds;
  double yield = 1;
  for (const Account &account : accounts_) {
    seconds += account.seconds;
    yield += account.yield;
  }
  const double average = yield / seconds;
  for (const Account &account : accounts_) {
    const double rate =
        (account.yield + average * kPriorSeconds) / (account.seconds + kPriorSeconds);
    const double factor = std::clamp(rate / average, 1 / kMostFactor, kMostFactor);
    plan.weights.push_back(static_cast<uint32_t>(account.usualWeight * factor * kWeightScale));
  }
  while (plan.parents.size() < std::min(kParentsInPlan, entries_.size())) {
    // The later of two, as the first entries were new only for coming first.
    const uint32_t one = random_.below(entries_.size());
    plan.parents.push_back(entries_[std::max(one, random_.below(entries_.size()))]);
  }
  return plan;
}

void Guide::credit(std::string_view maker, double seconds, double yield) {
  const std::scoped_lock lock(mutex_);
  const double kept = std::exp2(-seconds / kHalfLife);
  for (Account &account : accounts_) {
    const bool made = account.maker == maker;
    account.seconds = account.seconds * kept + (made ? seconds : 0);
    account.yield = account.yield * kept + (made ? yield : 0);
  }
}

Result<void> Guide::learn(const oracle::CheckedCase &checked,
                          std::span<const Attribution> attributions, OutFolder &out) {
  double seconds = 0;
  for (const oracle::EngineVerdict &verdict : checked.verdict.engines) {
    seconds += verdict.cpuSeconds;
  }
  const bool foundBug = std::ranges::any_of(attributions, [](const Attribution &each) {
    return each.status == Attribution::Status::New && !each.isRepeat;
  });
  credit(checked.census.generator, seconds,
         foundBug ? kYieldOfBug : static_cast<double>(checked.isNovel));

  // A file stays where its owner keeps it.
  if (checked.corpusEntry.empty() || checked.census.generator.empty()) {
    return {};
  }
  const std::filesystem::path path = *corpus_ / (shortHash(checked.corpusEntry) + ".lir");
  // If it cannot be made, writing the file says why.
  std::error_code ignored;
  std::filesystem::create_directories(*corpus_, ignored);
  LOCKSTEP_TRY(out.put(path, checked.corpusEntry));
  const std::scoped_lock lock(mutex_);
  entries_.push_back(path.string());
  return {};
}

} // namespace lockstep::fuzz
