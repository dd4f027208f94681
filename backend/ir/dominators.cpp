#include "backend/ir/dominators.h"

#include <algorithm>

namespace lockstep::ir {
namespace {

/// The Semi-NCA algorithm of Georgiadis, on depth-first numbers. The simpler iterative one is
/// quadratic when a long chain of checks branches to one exit, as JIT code often does.
class SemiNca {
public:
  SemiNca(const Body &body, const Cfg &cfg) : number_(body.blockCount(), Block::kNone) {
    numberDepthFirst(body);
    findSemidominators(cfg);
  }

  void writeImmediateDominators(ScratchVector<Block> &parents) {
    for (uint32_t index = 1; index < nodes_.size(); ++index) {
      Node &node = nodes_[index];
      while (node.dominator > node.semi) {
        node.dominator = nodes_[node.dominator].dominator;
      }
      parents[node.block.index] = nodes_[node.dominator].block;
    }
  }

private:
  struct Node {
    Block block;
    uint32_t dominator; ///< At first the parent in the search tree.
    uint32_t ancestor;  ///< Likewise, but shortened by path compression.
    uint32_t semi;
    uint32_t lowestSemi; ///< On the path up to, and without, the ancestor.
  };

  void numberDepthFirst(const Body &body) {
    struct Edge {
      uint32_t from;
      Block to;
    };
    nodes_.reserve(body.layout().size());
    ScratchVector<Edge> stack;
    stack.reserve(body.layout().size());
    stack.push_back({0, body.entry()});
    while (!stack.empty()) {
      const Edge edge = stack.back();
      stack.pop_back();
      if (number_[edge.to.index] != Block::kNone) {
        continue;
      }
      const auto number = static_cast<uint32_t>(nodes_.size());
      number_[edge.to.index] = number;
      nodes_.push_back({edge.to, edge.from, edge.from, number, number});
      for (const Block successor : body.successors(edge.to)) {
        stack.push_back({number, successor});
      }
    }
  }

  void findSemidominators(const Cfg &cfg) {
    for (auto index = static_cast<uint32_t>(nodes_.size() - 1); index > 0; --index) {
      uint32_t semi = index;
      for (const Block predecessor : cfg.predecessors(nodes_[index].block)) {
        if (cfg.isReachable(predecessor)) {
          semi = std::min(semi, lowestSemiAbove(number_[predecessor.index], index));
        }
      }
      nodes_[index].semi = semi;
      nodes_[index].lowestSemi = semi;
    }
  }

  /// Over `start` and those of its ancestors that are numbered after `current`.
  uint32_t lowestSemiAbove(uint32_t start, uint32_t current) {
    if (start <= current) {
      return start;
    }
    for (uint32_t index = start; nodes_[index].ancestor > current; index = nodes_[index].ancestor) {
      path_.push_back(index);
    }
    for (; !path_.empty(); path_.pop_back()) {
      Node &node = nodes_[path_.back()];
      const Node &above = nodes_[node.ancestor];
      node.lowestSemi = std::min(node.lowestSemi, above.lowestSemi);
      node.ancestor = above.ancestor;
    }
    return nodes_[start].lowestSemi;
  }

  ScratchVector<uint32_t> number_;
  ScratchVector<Node> nodes_;
  ScratchVector<uint32_t> path_;
};

} // namespace

Dominators::Dominators(const Body &body, const Cfg &cfg)
    : parent_(body.blockCount()), start_(body.blockCount()), size_(body.blockCount()) {
  if (cfg.reversePostOrder().size() > 1) {
    SemiNca(body, cfg).writeImmediateDominators(parent_);
  }
  numberSubtrees(cfg);
}

void Dominators::numberSubtrees(const Cfg &cfg) {
  const std::span<const Block> order = cfg.reversePostOrder();
  // Going backwards, a block's size so far is where its next child starts, counted from itself.
  for (size_t position = order.size(); position-- > 0;) {
    const Block block = order[position];
    ++size_[block.index];
    if (const Block parent = immediate(block)) {
      start_[block.index] = size_[parent.index] + 1;
      size_[parent.index] += size_[block.index];
    }
  }
  for (const Block block : order) {
    if (const Block parent = immediate(block)) {
      start_[block.index] += start_[parent.index];
    }
  }
}

} // namespace lockstep::ir
