#pragma once

#include "fuzz/guided/plan.h"
#include "generators/values/random.h"
#include "oracle/machine/coverage/block_map.h"
#include "oracle/worker/case_source.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lockstep::fuzz {

/// The kept cases, each with the blocks that it was the first to reach, and which of them to work
/// on.
///
/// Bugs sit in rewrites that seldom fire. So a lead's blocks are armed a few more times, and it
/// loses its worth as unrelated cases reach them too. One that stays rare is cut down to the
/// expression or piece that reaches its blocks. Then its neighbours are tried, and the neighbours
/// of those that still do.
class Leads {
public:
  struct Find {
    KeptCase kept;
    uint32_t instructions = 1;
    std::vector<oracle::BlockNumber> blocks;
    bool isAimedAt = false;
    /// Whether it can be told which function of a case reaches the blocks.
    bool knowsFunctions = true;
    /// Grows with each errand, and faster if they are in vain.
    double fatigue = 0;
    /// Whether it was the scouts that reached the blocks.
    bool isForScouts = false;
  };

  bool empty() const { return leads_.empty(); }
  /// Gives the blocks that are to be armed.
  std::vector<oracle::BlockNumber> add(Find find);
  /// The cases from here on run after what has been armed so far.
  void beginBatch();
  /// There must be a lead.
  Errand nextErrand();
  /// Takes in a case that has been checked, whoever made it. Gives the blocks that are to be armed.
  /// `cost` is its time, as a multiple of the usual errand's.
  std::vector<oracle::BlockNumber> learn(const oracle::CheckedCase &checked, double cost = 1);

private:
  struct Lead : Find {
    /// The latest neighbour that still reached some of the blocks, or empty.
    std::string walker;
    /// What its next errand is for.
    Errand::Kind next = Errand::Kind::Expressions;
    bool isExpression = false;
  };

  struct Sent {
    uint32_t lead = 0;
    Errand::Kind kind = Errand::Kind::Neighbours;
  };

  struct Sightings {
    uint32_t lead = 0;
    uint32_t count = 1;
    /// In cases since the start of the run.
    uint64_t armedAt = 0;
    /// For so many cases it has been armed before.
    uint64_t waited = 0;
  };

  uint32_t push(Lead lead);
  /// How many unrelated cases it takes to reach the block.
  double intervalOf(oracle::BlockNumber block) const;
  /// Each block counts from 0 to 1.
  double rarityOf(const Lead &lead) const;
  double worthOf(const Lead &lead) const;
  /// Gives those that are to be armed again.
  std::vector<oracle::BlockNumber> countSightings(const oracle::CheckedCase &checked,
                                                  std::optional<uint32_t> parent);
  /// By worth, from all leads if the pool is empty.
  uint32_t draw(std::span<const uint32_t> pool);
  uint32_t draw();
  uint32_t choose();
  void charge(Sent sent, double cost);
  /// The reach is of a case that was made from the lead. Returns whether it has any of its blocks.
  bool follow(Sent sent, const oracle::Reach &reach, uint32_t &walkers);

  std::vector<Lead> leads_;
  /// By the note of the errand.
  std::vector<Sent> sent_;
  std::vector<uint32_t> aimedAt_;
  /// Pieces that have just been cut out, which would be in vain if they then had to wait their
  /// turn.
  std::vector<uint32_t> pieces_;
  /// Those with blocks that none of their expressions reaches.
  std::vector<uint32_t> unexplained_;
  /// Of the errands so far, in those of the usual cost.
  double unexplainedCost_ = 0;
  double allCost_ = 0;
  std::unordered_map<oracle::BlockNumber, Sightings> sightings_;
  /// Armed since the batch began, which the cases of that batch ran too early to tell.
  std::vector<oracle::BlockNumber> justArmed_;
  uint64_t cases_ = 1;
  generators::Random random_{0};
};

/// Of a case of either kind.
uint32_t countInstructions(std::string_view text);

} // namespace lockstep::fuzz
