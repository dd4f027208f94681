#pragma once

#include "backend/ir/cfg.h"
#include "backend/ir/scratch.h"

#include <cstdint>

namespace lockstep::ir {

/// The dominator tree of the reachable blocks.
class Dominators {
public:
  Dominators(const Body &body, const Cfg &cfg);

  /// No block for the entry and for unreachable blocks.
  Block immediate(Block block) const { return parent_[block.index]; }
  /// In constant time. A reachable block dominates itself; an unreachable one is in no relation.
  bool dominates(Block above, Block below) const {
    return size_[below.index] != 0 &&
           start_[below.index] - start_[above.index] < size_[above.index];
  }

private:
  void numberSubtrees(const Cfg &cfg);

  ScratchVector<Block> parent_;
  /// Each subtree is a run of pre-order numbers.
  ScratchVector<uint32_t> start_;
  ScratchVector<uint32_t> size_;
};

} // namespace lockstep::ir
