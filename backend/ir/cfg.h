#pragma once

#include "backend/ir/body.h"
#include "backend/ir/scratch.h"

#include <cstdint>
#include <span>

namespace lockstep::ir {

/// The edges and block orders of a body, as it was when this was made.
class Cfg {
public:
  explicit Cfg(const Body &body);

  /// Each one once, reachable or not.
  std::span<const Block> predecessors(Block block) const {
    const uint32_t begin = firstPredecessor_[block.index];
    return {predecessors_.data() + begin, firstPredecessor_[block.index + 1] - begin};
  }
  /// The reachable blocks, in reverse post-order.
  std::span<const Block> reversePostOrder() const { return {order_.data(), reachableCount_}; }
  /// Those, then the unreachable ones as laid out. In a valid body, a walk in this order meets each
  /// instruction before any use of it, except uses by phis.
  std::span<const Block> definitionOrder() const { return order_; }
  /// The position in `definitionOrder`.
  uint32_t rank(Block block) const { return rank_[block.index]; }
  bool isReachable(Block block) const { return rank(block) < reachableCount_; }

private:
  void findPredecessors(const Body &body);
  void findOrder(const Body &body);

  ScratchVector<uint32_t> firstPredecessor_;
  ScratchVector<Block> predecessors_;
  ScratchVector<Block> order_;
  ScratchVector<uint32_t> rank_;
  uint32_t reachableCount_ = 0;
};

/// Drops the blocks that the entry does not reach, and what phis took from them.
/// Returns whether there were any.
bool removeUnreachableBlocks(Body &body);
/// Given the body's graph, which this makes stale if it drops any.
bool removeUnreachableBlocks(Body &body, const Cfg &cfg);

} // namespace lockstep::ir
