#include "fuzz/guided/guide.h"

#include "backend/ir/try.h"
#include "fuzz/guided/affinities.h"
#include "fuzz/guided/errands.h"
#include "fuzz/guided/kept_corpus.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lockstep::fuzz {
namespace {

using oracle::BlockNumber;

// In functions that reach one new block each.
constexpr double kYieldOfBug = 50;
constexpr double kYieldOfAimedBlock = 20;
/// Scouts multiply the cases for the peephole passes, which would leave the vectorisers next to
/// none of the time.
constexpr double kVectoriserFactor = 6;

} // namespace

Guide::Guide(std::span<const generators::Generator *const> choices, WatchedCompilers compilers,
             oracle::Scouting scouting, std::filesystem::path corpus)
    : compilers_(std::move(compilers)), scouting_(std::move(scouting)), corpus_(std::move(corpus)),
      schedule_(choices, generatorsSuiting(compilers_.engines())) {
  schedule_.multiply(scouting_.makers, scouting_.casesForEachCompiled);
  if (!scouting_.makers.empty()) {
    schedule_.multiply(std::to_array<std::string>({"loop", "lanes"}), kVectoriserFactor);
  }
  if (compilers_.map() != nullptr && !choices.empty()) {
    goOnFromCorpus();
  }
}

void Guide::goOnFromCorpus() {
  const oracle::BlockMap &map = *compilers_.map();
  for (auto &[path, instructions, blocks] : readKeptCorpus(corpus_, map)) {
    if (blocks.empty()) {
      toReplay_.push_back(path);
      continue;
    }
    std::erase_if(blocks, [&](BlockNumber block) { return !map.claim(block); });
    map.disarm(blocks);
    if (!blocks.empty()) {
      addLead({{path.string()}, instructions, std::move(blocks)});
    }
  }
}

std::optional<oracle::Guidance> Guide::guidance() const {
  if (compilers_.map() == nullptr) {
    return std::nullopt;
  }
  return oracle::Guidance{compilers_.map(), compilers_.engines(), cutDown};
}

void Guide::addLead(Leads::Find find) {
  const oracle::BlockMap &map = *compilers_.map();
  const auto isElsewhere = [&](BlockNumber block) { return !compilers_.isAimedAt(block); };
  find.isAimedAt = !std::ranges::all_of(find.blocks, isElsewhere);
  if (find.isAimedAt) {
    std::erase_if(find.blocks, isElsewhere);
  }
  find.knowsFunctions = std::ranges::any_of(map.files(), [](const oracle::IndexedFile &file) {
    return file.index.landmarks.getName != 0;
  });
  map.arm(leads_.add(std::move(find)));
}

std::optional<Errand> Guide::nextErrand() {
  if (!toReplay_.empty() && (leads_.empty() || !random_.oneIn(4))) {
    std::swap(toReplay_[random_.below(toReplay_.size())], toReplay_.back());
    Errand errand{.kind = Errand::Kind::Replay, .parent = {toReplay_.back().string()}};
    toReplay_.pop_back();
    return errand;
  }
  return leads_.empty() ? std::nullopt : std::optional(leads_.nextErrand());
}

Plan Guide::plan(std::string profile, uint32_t cases) {
  const std::scoped_lock lock(mutex_);
  Plan plan{.profile = std::move(profile), .weights = schedule_.weights(), .slots = cases};
  leads_.beginBatch();
  const double share = schedule_.errandShare();
  for (uint32_t slot = 0; slot < cases; ++slot) {
    errandsDue_ += share;
    if (errandsDue_ < 1) {
      continue;
    }
    --errandsDue_;
    if (std::optional<Errand> errand = nextErrand()) {
      errand->slot = slot;
      plan.errands.push_back(std::move(*errand));
    }
  }
  return plan;
}

std::vector<BlockTally> Guide::tallies() {
  std::vector<BlockTally> tallies = compilers_.tallies(/*inDetail=*/false);
  const std::scoped_lock lock(mutex_);
  for (size_t index = 0; index < detailed_.size(); ++index) {
    tallies[index].passes = detailed_[index].passes;
    tallies[index].unreached = detailed_[index].unreached;
  }
  return tallies;
}

void Guide::countPasses() {
  std::vector<BlockTally> tallies = compilers_.tallies(/*inDetail=*/true);
  const std::scoped_lock lock(mutex_);
  detailed_ = std::move(tallies);
}

double Guide::yieldOf(const oracle::Reach &reach) const {
  const auto isAimedAt = [&](BlockNumber block) { return compilers_.isAimedAt(block); };
  // Blocks that are reached together are mostly one rewrite.
  return std::sqrt(reach.fresh.size()) +
         kYieldOfAimedBlock * std::sqrt(std::ranges::count_if(reach.fresh, isAimedAt)) +
         (std::ranges::any_of(reach.seen, isAimedAt) ? 1 : 0);
}

Result<void> Guide::learn(const oracle::CheckedCase &checked,
                          std::span<const Attribution> attributions, OutFolder &out) {
  double seconds = checked.tally.cpuSeconds;
  for (const oracle::EngineVerdict &verdict : checked.verdict.engines) {
    seconds += verdict.cpuSeconds;
  }
  const bool foundBug = std::ranges::any_of(attributions, [](const Attribution &each) {
    return each.status == Attribution::Status::New && !each.isRepeat;
  });
  double yield = foundBug ? kYieldOfBug : 0;
  const oracle::BlockMap *map = compilers_.map();
  const std::scoped_lock lock(mutex_);
  if (map != nullptr) {
    const double cost = schedule_.errandCost(seconds);
    // Or evolution would drift to ever stranger types, which compile slowly and are all new.
    const double fatigue = checked.census.generator == kEvolution ? 2 * cost : 0;
    map->arm(leads_.learn(checked, cost));
    for (const oracle::Reach &reach : checked.reaches) {
      yield += reach.fellBack ? 0 : yieldOf(reach);
      if (reach.fresh.empty()) {
        continue;
      }
      const auto path = LOCKSTEP_TRY(keepInCorpus(corpus_, *map, reach, out));
      if (!reach.fellBack) {
        addLead({.kept = {path.string()},
                 .instructions = countInstructions(reach.text),
                 .blocks = reach.fresh,
                 .fatigue = fatigue,
                 .isForScouts = checked.isOnlyScouted && !scouting_.coversAll()});
      }
    }
  }
  schedule_.credit(checked.census.generator, seconds, yield);
  return {};
}

} // namespace lockstep::fuzz
