#include "backend/codegen/block_order.h"

#include "backend/ir/branch_weights.h"

#include <algorithm>
#include <span>
#include <utility>

namespace lockstep::codegen {
namespace {

constexpr Weight kUsualWeight = 16;
/// Each loop is taken to run eight times, down to this depth.
constexpr uint32_t kLoopWeightShift = 3;
constexpr uint32_t kDeepestWeighedLoop = 6;

/// The tree of loops over the blocks, which are named by their rank in reverse post-order. The
/// entry is in no loop, and serves as the root.
class LoopTree {
public:
  explicit LoopTree(const ir::Cfg &cfg)
      : cfg_(cfg), order_(cfg.reversePostOrder()), nodes_(order_.size()) {
    // Inner loops come first, so that an outer one passes over each as a single node.
    for (auto rank = static_cast<uint32_t>(order_.size()); rank-- > 1;) {
      collectLoop(rank);
    }
  }

  BlockOrder order(uint32_t blockCount) {
    BlockOrder result{{order_.begin(), order_.end()}, ScratchVector<uint32_t>(blockCount)};
    for (uint32_t rank = 1; rank < order_.size(); ++rank) {
      Node &node = nodes_[rank];
      Node &header = nodes_[node.header];
      const uint32_t position = header.nextPosition;
      header.nextPosition += node.size;
      node.nextPosition = position + 1;
      if (reducible_) {
        result.blocks[position] = order_[rank];
      }
      const uint32_t outerDepth = result.loopDepth[order_[node.header].index];
      result.loopDepth[order_[rank].index] = outerDepth + (node.isHeader ? 1 : 0);
    }
    return result;
  }

private:
  struct Node {
    /// Of the innermost loop around it, other than its own.
    uint32_t header = 0;
    /// Of some loop around it: a short cut towards the outermost.
    uint32_t ancestor = 0;
    /// With the blocks of its loop.
    uint32_t size = 1;
    uint32_t nextPosition = 1;
    bool isHeader = false;
  };

  uint32_t outermost(uint32_t rank) {
    uint32_t root = rank;
    while (nodes_[root].ancestor != 0) {
      root = nodes_[root].ancestor;
    }
    while (rank != root) {
      rank = std::exchange(nodes_[rank].ancestor, root);
    }
    return root;
  }

  /// Returns whether some predecessor comes before the header.
  bool visitPredecessors(uint32_t rank, uint32_t header) {
    bool enteredFromOutside = false;
    for (const Block predecessor : cfg_.predecessors(order_[rank])) {
      if (cfg_.rank(predecessor) < header) {
        enteredFromOutside = true;
      } else if (cfg_.isReachable(predecessor)) {
        pending_.push_back(cfg_.rank(predecessor));
      }
    }
    return enteredFromOutside;
  }

  void collectLoop(uint32_t header) {
    visitPredecessors(header, header);
    nodes_[header].isHeader = !pending_.empty();
    while (!pending_.empty()) {
      const uint32_t member = outermost(pending_.back());
      pending_.pop_back();
      if (member == header) {
        continue;
      }
      nodes_[member].header = header;
      nodes_[member].ancestor = header;
      nodes_[header].size += nodes_[member].size;
      if (visitPredecessors(member, header)) {
        reducible_ = false;
      }
    }
  }

  const ir::Cfg &cfg_;
  std::span<const Block> order_;
  ScratchVector<Node> nodes_;
  ScratchVector<uint32_t> pending_;
  bool reducible_ = true;
};

void weighBlocks(const ir::Body &body, BlockOrder &order) {
  order.weights.assign(body.blockCount(), kColdWeight);
  order.weights[body.entry().index] = kUsualWeight;
  for (const Block block : order.blocks) {
    if (order.weights[block.index] == kColdWeight) {
      continue;
    }
    const std::span<const Block> successors = body.successors(block);
    for (size_t edge = 0; edge < successors.size(); ++edge) {
      const Block next = successors[edge];
      if (body.op(body.last(next)) != Op::Unreachable && !isColdEdge(body, order, block, edge)) {
        const uint32_t depth = std::min(order.loopDepth[next.index], kDeepestWeighedLoop);
        order.weights[next.index] = kUsualWeight << (depth * kLoopWeightShift);
      }
    }
  }
}

} // namespace

bool isColdEdge(const ir::Body &body, const BlockOrder &order, Block block, size_t edge) {
  const Value branch = body.last(block);
  if (body.op(branch) != Op::CondBr || !ir::isSeldomTaken(body.immediate(branch), edge)) {
    return false;
  }
  // A long loop is seldom left, and yet what follows it runs as often as what came before.
  const Block target = body.targets(branch)[edge];
  return order.loopDepth[target.index] >= order.loopDepth[block.index] ||
         body.successors(target).empty();
}

BlockOrder orderBlocks(const ir::Body &body, const ir::Cfg &cfg) {
  BlockOrder order = LoopTree(cfg).order(body.blockCount());
  weighBlocks(body, order);
  return order;
}

} // namespace lockstep::codegen
