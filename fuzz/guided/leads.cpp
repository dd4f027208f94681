#include "fuzz/guided/leads.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace lockstep::fuzz {
namespace {

using oracle::BlockNumber;

/// The first cases of a run reach thousands each, nearly all of them common.
constexpr size_t kMostBlocksOfLead = 64;
/// After so many, how soon they came says enough of a block.
constexpr uint32_t kEnoughSightings = 4;
/// In cases. Generators try a block that they reach more often well enough themselves.
constexpr double kCommonInterval = 4;
/// About one try in a hundred shows a bug in a rewrite. So a block loses its rarity as the cases of
/// the run that have reached it near that number.
constexpr double kTriesOfWellTried = 100;
/// Early in a run every block has had few tries, so a run is taken to be at least this long.
constexpr uint64_t kLeastCases = 3000;
/// Bugs go with the amount of code, and a large rewrite can use more tries than it will get.
constexpr double kPowerOfRarity = 1.5;
/// Scouts check a neighbour so many times as fast as a whole compiler.
constexpr double kGainOfScouts = 3;
/// A piece of this rarity does not wait its turn. A lone block is often chance, such as a table
/// that grows.
constexpr double kPressingRarity = 3;
/// Of evolution's time, for leads that need their loops or memory. They are large and slow, and so
/// would never win against expressions.
constexpr double kShareOfUnexplained = 0.4;
/// An errand goes to one of so many random leads, by their worth.
constexpr uint32_t kContestants = 32;
/// Below this, to be smaller is no merit: most rewrites need several ops.
constexpr uint32_t kSmallLead = 10;
/// With its `ret`. A larger one is taken apart further.
constexpr uint32_t kSmallExpression = 4;
constexpr uint32_t kMostFunctions = 16;
/// Its blocks depend on chance, such as addresses, or its neighbours show a bug.
constexpr double kFatigueOfMiss = 3;
/// A walk may pick up a few instructions, but must not drown the rewrite in them.
constexpr uint32_t kWalkerSlack = 8;
constexpr size_t kLongestWalker = size_t{16} << 10U;

} // namespace

uint32_t countInstructions(std::string_view text) { return llvm::StringRef(text).count("\n  "); }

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
  llvm::append_range(justArmed_, find.blocks);
  for (const BlockNumber block : find.blocks) {
    sightings_[block].armedAt = cases_;
  }
  return leads_[push({std::move(find)})].blocks;
}

void Leads::beginBatch() {
  for (const BlockNumber block : std::exchange(justArmed_, {})) {
    sightings_.at(block).armedAt = cases_;
  }
}

double Leads::intervalOf(BlockNumber block) const {
  const Sightings &seen = sightings_.at(block);
  const uint64_t waiting = seen.count < kEnoughSightings ? cases_ - seen.armedAt : 0;
  return static_cast<double>(seen.waited + waiting) / std::min(seen.count, kEnoughSightings - 1);
}

double Leads::rarityOf(const Lead &lead) const {
  const auto cases = static_cast<double>(std::max(cases_, kLeastCases));
  double rarity = 0;
  for (const BlockNumber block : lead.blocks) {
    const double tries = cases / std::max(intervalOf(block), 1.0);
    const double share = kTriesOfWellTried / (kTriesOfWellTried + tries);
    rarity += share * share;
  }
  return rarity;
}

double Leads::worthOf(const Lead &lead) const {
  return std::pow(rarityOf(lead), kPowerOfRarity) * (lead.isForScouts ? kGainOfScouts : 1) /
         ((1 + lead.fatigue) * std::sqrt(std::max(lead.instructions, kSmallLead)));
}

uint32_t Leads::draw(std::span<const uint32_t> pool) {
  uint32_t drawn = 0;
  double total = 0;
  for (uint32_t round = 0; round < kContestants; ++round) {
    const uint32_t number =
        pool.empty() ? random_.below(leads_.size()) : pool[random_.below(pool.size())];
    const double worth = worthOf(leads_[number]);
    total += worth;
    if (std::ldexp(static_cast<double>(random_.next()), -64) * total <= worth) {
      drawn = number;
    }
  }
  return drawn;
}

uint32_t Leads::draw() {
  return !aimedAt_.empty() && !random_.oneIn(4) ? draw(aimedAt_) : draw({});
}

uint32_t Leads::choose() {
  while (!pieces_.empty()) {
    const uint32_t number = pieces_.back();
    pieces_.pop_back();
    const Lead &piece = leads_[number];
    if (piece.isAimedAt ? !piece.blocks.empty()
                        : aimedAt_.empty() && rarityOf(piece) >= kPressingRarity) {
      return number;
    }
  }
  const bool isTheirTurn = !unexplained_.empty() && aimedAt_.empty() &&
                           unexplainedCost_ < kShareOfUnexplained * allCost_;
  return isTheirTurn ? draw(unexplained_) : draw();
}

void Leads::charge(Sent sent, double cost) {
  allCost_ += cost;
  if (sent.kind != Errand::Kind::Expressions && !leads_[sent.lead].isExpression) {
    unexplainedCost_ += cost;
  }
}

Errand Leads::nextErrand() {
  const uint32_t number = choose();
  Lead &lead = leads_[number];
  ++lead.fatigue;
  // They would stop the compiler in every function, and say nothing.
  std::erase_if(lead.blocks, [&](BlockNumber block) {
    return !lead.isAimedAt && sightings_.at(block).count == kEnoughSightings &&
           intervalOf(block) < kCommonInterval;
  });
  using enum Errand::Kind;
  // Where functions cannot be told apart, a case has room for one part only.
  const Errand::Kind kind =
      lead.knowsFunctions ? lead.next : random_.pick({Expressions, Pieces, Neighbours, Neighbours});
  lead.next = kind == Expressions && !lead.isExpression ? Pieces : Neighbours;
  sent_.push_back({number, kind});
  charge(sent_.back(), 1);
  const bool walks = kind == Neighbours && !lead.walker.empty() && random_.oneIn(2);
  return {.kind = kind,
          .note = std::to_string(sent_.size() - 1),
          .parent = walks ? KeptCase{.text = lead.walker} : lead.kept,
          .donor = leads_[draw()].kept,
          .blocks = lead.blocks,
          .functions = lead.knowsFunctions ? kMostFunctions : 1,
          .isForScouts = lead.isForScouts};
}

bool Leads::follow(Sent sent, const oracle::Reach &reach, uint32_t &walkers) {
  using enum Errand::Kind;
  Lead &lead = leads_[sent.lead];
  const auto isReached = [&](BlockNumber block) { return llvm::is_contained(reach.seen, block); };
  if (reach.text.empty() || std::ranges::none_of(lead.blocks, isReached)) {
    return false;
  }
  const uint32_t instructions = countInstructions(reach.text);
  const bool isExpression = sent.kind == Expressions;
  if (isExpression ? instructions < lead.instructions : 3 * instructions <= 2 * lead.instructions) {
    // The blocks that a smaller case reaches become its own.
    Lead smaller{{{.text = reach.text}, instructions, {}, lead.isAimedAt, lead.knowsFunctions}};
    smaller.isForScouts = lead.isForScouts;
    smaller.isExpression = isExpression || lead.isExpression;
    smaller.next = isExpression && instructions > kSmallExpression ? Expressions : Neighbours;
    std::ranges::copy_if(lead.blocks, std::back_inserter(smaller.blocks), isReached);
    std::erase_if(lead.blocks, isReached);
    pieces_.push_back(push(std::move(smaller)));
    if (!leads_.back().isExpression) {
      unexplained_.push_back(pieces_.back());
    }
  } else if (instructions <= lead.instructions + kWalkerSlack &&
             reach.text.size() <= kLongestWalker && random_.oneIn(++walkers)) {
    lead.walker = reach.text;
  }
  return true;
}

std::vector<BlockNumber> Leads::countSightings(const oracle::CheckedCase &checked,
                                               std::optional<uint32_t> parent) {
  std::vector<BlockNumber> toArm;
  for (const oracle::Reach &reach : checked.reaches) {
    for (const BlockNumber block : reach.seen) {
      const auto found = sightings_.find(block);
      if (found == sightings_.end() || found->second.count == kEnoughSightings) {
        continue;
      }
      Sightings &seen = found->second;
      seen.count += seen.lead == parent ? 0 : 1;
      seen.waited += cases_ - std::exchange(seen.armedAt, cases_);
      if (seen.count < kEnoughSightings) {
        toArm.push_back(block);
      }
    }
  }
  llvm::append_range(justArmed_, toArm);
  return toArm;
}

std::vector<BlockNumber> Leads::learn(const oracle::CheckedCase &checked, double cost) {
  ++cases_;
  size_t note = 0;
  if (checked.census.generator != kEvolution || !llvm::to_integer(checked.note, note) ||
      note >= sent_.size()) {
    return countSightings(checked, std::nullopt);
  }
  const Sent sent = sent_[note];
  std::vector<BlockNumber> toArm = countSightings(checked, sent.lead);
  if (sent.kind == Errand::Kind::Expressions && leads_[sent.lead].isExpression) {
    pieces_.push_back(sent.lead);
  }
  // The smallest come first, as each takes the blocks that it reaches.
  std::multimap<uint32_t, const oracle::Reach *> bySize;
  for (const oracle::Reach &reach : checked.reaches) {
    bySize.emplace(countInstructions(reach.text), &reach);
  }
  bool stillReaches = false;
  bool leadsOn = false;
  uint32_t walkers = 0;
  for (const oracle::Reach *reach : llvm::make_second_range(bySize)) {
    stillReaches |= follow(sent, *reach, walkers);
    leadsOn |= !reach->fresh.empty();
  }
  Lead &lead = leads_[sent.lead];
  // Many a rewrite needs more than an expression.
  if (sent.kind == Errand::Kind::Expressions) {
    stillReaches = true;
    if (!lead.isExpression && !lead.blocks.empty()) {
      unexplained_.push_back(sent.lead);
    }
  }
  // The usual cost was charged with the errand.
  charge(sent, cost - 1);
  lead.fatigue += std::max(cost - 1, 0.0);
  lead.fatigue = (lead.fatigue + (stillReaches ? 0 : kFatigueOfMiss)) / (leadsOn ? 2 : 1);
  return toArm;
}

} // namespace lockstep::fuzz
