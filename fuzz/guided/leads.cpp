#include "fuzz/guided/leads.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>

namespace lockstep::fuzz {
namespace {

using oracle::BlockNumber;

/// The first cases of a run reach thousands each, nearly all of them common.
constexpr size_t kMostBlocksOfLead = 24;
/// After so many, how soon they came says enough of a block.
constexpr uint32_t kEnoughSightings = 4;
/// An errand goes to one of so many random leads, by their worth.
constexpr uint32_t kContestants = 32;
/// Below this, to be smaller is no merit: most rewrites need several ops.
constexpr uint32_t kLinesOfSmallLead = 50;
constexpr uint32_t kMostFunctions = 16;
/// Its blocks depend on chance, such as addresses, or its neighbours show a bug.
constexpr double kFatigueOfMiss = 3;
/// A walk may pick up a few instructions, but must not drown the rewrite in them.
constexpr uint32_t kWalkerSlack = 8;
constexpr size_t kLongestWalker = size_t{16} << 10U;

} // namespace

uint32_t countLines(std::string_view text) { return llvm::StringRef(text).count('\n') + 1; }

uint32_t Leads::push(Lead lead) {
  const auto number = static_cast<uint32_t>(leads_.size());
  for (const BlockNumber block : lead.blocks) {
    sightings_[block].lead = number;
  }
  if (lead.isAimedAt) {
    aimedAt_.push_back(number);
  }
  leads_.push_back(std::move(lead));
  return number;
}

std::vector<BlockNumber> Leads::add(Find find) {
  random_.shuffle(find.blocks);
  find.blocks.resize(std::min(find.blocks.size(), kMostBlocksOfLead));
  find.blocks.shrink_to_fit();
  return leads_[push({std::move(find)})].blocks;
}

double Leads::rarityOf(const Lead &lead) const {
  double rarity = 0;
  for (const BlockNumber block : lead.blocks) {
    const Sightings &seen = sightings_.at(block);
    const uint64_t watched = seen.count < kEnoughSightings ? cases_ : seen.latest;
    rarity =
        std::max(rarity, static_cast<double>(watched) / static_cast<double>(cases_ * seen.count));
  }
  return rarity;
}

uint32_t Leads::draw() {
  const bool aims = !aimedAt_.empty() && !random_.oneIn(4);
  uint32_t drawn = 0;
  double total = 0;
  for (uint32_t round = 0; round < kContestants; ++round) {
    const uint32_t number = aims ? random_.pick(aimedAt_) : random_.below(leads_.size());
    const Lead &lead = leads_[number];
    const double worth = std::pow(rarityOf(lead), 3) /
                         ((1 + lead.fatigue) * std::sqrt(std::max(lead.lines, kLinesOfSmallLead)));
    total += worth;
    if (std::ldexp(static_cast<double>(random_.next()), -64) * total <= worth) {
      drawn = number;
    }
  }
  return drawn;
}

uint32_t Leads::choose() {
  while (!pieces_.empty()) {
    const uint32_t number = pieces_.back();
    pieces_.pop_back();
    const Lead &piece = leads_[number];
    if (piece.isAimedAt || (aimedAt_.empty() && rarityOf(piece) == 1)) {
      return number;
    }
  }
  return draw();
}

Errand Leads::nextErrand() {
  const uint32_t number = choose();
  Lead &lead = leads_[number];
  ++lead.fatigue;
  // Where functions cannot be told apart, a case has room for one piece only.
  const bool cuts = lead.knowsFunctions ? !lead.isCut : random_.oneIn(2);
  const bool walks = !cuts && !lead.walker.empty() && !random_.oneIn(3);
  return {.kind = cuts ? Errand::Kind::Pieces : Errand::Kind::Neighbours,
          .note = std::to_string(number),
          .parent = walks ? KeptCase{.text = lead.walker} : lead.kept,
          .donor = leads_[draw()].kept,
          .blocks = lead.blocks,
          .functions = lead.knowsFunctions ? kMostFunctions : 1};
}

bool Leads::follow(uint32_t number, const oracle::Reach &reach, uint32_t &walkers) {
  Lead &lead = leads_[number];
  const auto isReached = [&](BlockNumber block) { return llvm::is_contained(reach.seen, block); };
  if (reach.text.empty() || std::ranges::none_of(lead.blocks, isReached)) {
    return false;
  }
  const uint32_t lines = countLines(reach.text);
  if (3 * lines <= 2 * lead.lines) {
    // The blocks that a much smaller case reaches become its own.
    Find smaller{{.text = reach.text}, lines, {}, lead.isAimedAt, lead.knowsFunctions};
    std::ranges::copy_if(lead.blocks, std::back_inserter(smaller.blocks), isReached);
    std::erase_if(lead.blocks, isReached);
    pieces_.push_back(push({std::move(smaller)}));
  } else if (lines <= lead.lines + kWalkerSlack && reach.text.size() <= kLongestWalker &&
             random_.oneIn(++walkers)) {
    lead.walker = reach.text;
  }
  return true;
}

std::vector<BlockNumber> Leads::learn(const oracle::CheckedCase &checked, double cost) {
  ++cases_;
  uint32_t parent = 0;
  const bool hasParent = checked.census.generator == kEvolution &&
                         llvm::to_integer(checked.note, parent) && parent < leads_.size();
  std::vector<BlockNumber> toArm;
  for (const oracle::Reach &reach : checked.reaches) {
    for (const BlockNumber block : reach.seen) {
      const auto found = sightings_.find(block);
      if (found == sightings_.end() || found->second.count == kEnoughSightings) {
        continue;
      }
      Sightings &seen = found->second;
      seen.count += hasParent && seen.lead == parent ? 0 : 1;
      seen.latest = cases_;
      if (seen.count < kEnoughSightings) {
        toArm.push_back(block);
      }
    }
  }
  if (!hasParent) {
    return toArm;
  }
  bool stillReaches = false;
  bool leadsOn = false;
  uint32_t walkers = 0;
  for (const oracle::Reach &reach : checked.reaches) {
    stillReaches |= follow(parent, reach, walkers);
    leadsOn |= !reach.fresh.empty();
  }
  Lead &lead = leads_[parent];
  lead.isCut = true;
  // The usual cost was charged with the errand.
  lead.fatigue += std::max(cost - 1, 0.0);
  lead.fatigue = (lead.fatigue + (stillReaches ? 0 : kFatigueOfMiss)) / (leadsOn ? 2 : 1);
  return toArm;
}

} // namespace lockstep::fuzz
