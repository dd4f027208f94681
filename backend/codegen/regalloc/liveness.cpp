#include "backend/codegen/regalloc/liveness.h"

#include <algorithm>
#include <numeric>

namespace lockstep::codegen {
namespace {

/// In edges walked. Functions of a few thousand instructions never run out.
constexpr int64_t kFirstCredit = 1 << 16;
constexpr int64_t kCreditPerUse = 8;

} // namespace

/// Walks back from the uses of one value after another to its definition.
class Liveness::Walk {
public:
  struct Fact {
    uint32_t block;
    VReg value;
  };

  Walk(const MachineFunction &function, const Loops &loops)
      : function_(function), loops_(loops), blockAt_(function.instructions.size()),
        visitor_(function.blockCount()) {
    for (uint32_t block = 0; block < function.blockCount(); ++block) {
      const MachineBlock &range = function.blocks[block];
      std::fill(blockAt_.begin() + range.first, blockAt_.begin() + range.last + 1, block);
    }
    facts_.reserve(function.instructions.size());
  }

  void explore(VReg value, std::span<const uint32_t> uses, Lifetime &lifetime) {
    credit_ += kCreditPerUse * static_cast<int64_t>(uses.size());
    const size_t firstFact = facts_.size();
    for (const uint32_t use : uses) {
      reach(blockAt_[use], value, lifetime);
    }
    for (size_t next = firstFact; next < facts_.size(); ++next) {
      const auto predecessors = function_.predecessors(facts_[next].block);
      if (credit_ < static_cast<int64_t>(predecessors.size())) {
        facts_.resize(firstFact);
        lifetime.wide = true;
        lifetime.end = function_.blocks[loops_.horizon(blockAt_[uses.back()])].last;
        return;
      }
      credit_ -= static_cast<int64_t>(predecessors.size());
      for (const uint32_t predecessor : predecessors) {
        lifetime.end = std::max(lifetime.end, function_.blocks[predecessor].last);
        reach(predecessor, value, lifetime);
      }
    }
  }

  std::span<const Fact> facts() const { return facts_; }

private:
  void reach(uint32_t block, VReg value, const Lifetime &lifetime) {
    if (block != lifetime.block && visitor_[block] != value) {
      visitor_[block] = value;
      facts_.push_back({block, value});
    }
  }

  const MachineFunction &function_;
  const Loops &loops_;
  ScratchVector<uint32_t> blockAt_;
  ScratchVector<VReg> visitor_;
  ScratchVector<Fact> facts_;
  int64_t credit_ = kFirstCredit;
};

Liveness::Liveness(const MachineFunction &function, const Loops &loops)
    : lifetimes_(function.vregs.size()), firstLiveIn_(function.blockCount() + 1) {
  findUses(function);
  if (function.blockCount() > 1) {
    findLiveIns(function, loops);
  }
}

bool Liveness::isUsedIn(VReg value, const Loop &loop) const {
  return *std::ranges::lower_bound(uses(value), loop.first) <= loop.last;
}

void Liveness::findUses(const MachineFunction &function) {
  firstUse_.assign(function.vregs.size() + 1, 1);
  for (const Operand &operand : function.operands) {
    if (isUse(operand.role)) {
      ++firstUse_[operand.index];
    }
  }
  // Each start is first the place of its list's `kNever`, and counts down as the list is filled.
  --firstUse_.front();
  std::partial_sum(firstUse_.begin(), firstUse_.end(), firstUse_.begin());
  uses_.assign(firstUse_.back(), kNever);

  uint32_t block = function.blockCount() - 1;
  for (auto position = static_cast<uint32_t>(function.instructions.size()); position-- > 0;) {
    if (position < function.blocks[block].first) {
      --block;
    }
    for (const Operand &operand : function.operandsAt(position)) {
      if (isUse(operand.role)) {
        uses_[--firstUse_[operand.index]] = position;
        lifetimes_[operand.index].end = std::max(lifetimes_[operand.index].end, position);
      } else if (isDef(operand.role)) {
        Lifetime &lifetime = lifetimes_[operand.index];
        lifetime = {position, block, std::max(lifetime.end, position)};
      }
    }
  }
}

void Liveness::findLiveIns(const MachineFunction &function, const Loops &loops) {
  Walk walk(function, loops);
  for (VReg value{0}; value.index < lifetimes_.size(); ++value.index) {
    Lifetime &lifetime = lifetimes_[value.index];
    if (lifetime.end > function.blocks[lifetime.block].last && !function.info(value).isConstant()) {
      const auto positions = uses(value);
      walk.explore(value, positions.first(positions.size() - 1), lifetime);
    }
  }

  for (const Walk::Fact &fact : walk.facts()) {
    ++firstLiveIn_[fact.block];
  }
  std::partial_sum(firstLiveIn_.begin(), firstLiveIn_.end(), firstLiveIn_.begin());
  liveIn_.resize(walk.facts().size());
  for (const Walk::Fact &fact : walk.facts()) {
    liveIn_[--firstLiveIn_[fact.block]] = fact.value;
  }
}

} // namespace lockstep::codegen
