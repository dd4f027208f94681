#include "backend/ir/cfg.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lockstep::ir {
namespace {

/// Each one once, however often its terminator names the target. `lastSource` goes by block.
template <typename Visit>
void forEachEdge(const Body &body, ScratchVector<uint32_t> &lastSource, Visit visit) {
  lastSource.assign(body.blockCount(), Block::kNone);
  for (const Block block : body.layout()) {
    for (const Block successor : body.successors(block)) {
      if (std::exchange(lastSource[successor.index], block.index) != block.index) {
        visit(block, successor);
      }
    }
  }
}

void dropIncomingFromUnreachable(Body &body, const Cfg &cfg, Value phi) {
  if (std::ranges::all_of(body.targets(phi), [&](Block from) { return cfg.isReachable(from); })) {
    return;
  }
  ScratchVector<Value> operands;
  ScratchVector<Block> sources;
  for (size_t index = 0; index < body.targets(phi).size(); ++index) {
    if (cfg.isReachable(body.targets(phi)[index])) {
      operands.push_back(body.operand(phi, index));
      sources.push_back(body.targets(phi)[index]);
    }
  }
  body.setOperands(phi, operands);
  body.setTargets(phi, sources);
}

/// No jump can go to them, so any address but null will do.
void replaceAddressesOfUnreachable(Body &body, const Cfg &cfg) {
  ScratchVector<Value> replacements;
  for (const Value value : IdRange<Value>{body.valueCount()}) {
    if (body.op(value) != Op::BlockAddress) {
      continue;
    }
    if (!cfg.isReachable(Block{body.immediate(value)})) {
      replacements.resize(value.index + 1);
      replacements[value.index] = body.constant(kPtr, 1);
    }
  }
  if (!replacements.empty()) {
    body.replaceUses(replacements);
  }
}

} // namespace

Cfg::Cfg(const Body &body) {
  findPredecessors(body);
  findOrder(body);
}

void Cfg::findPredecessors(const Body &body) {
  // Counted two places along, so that filling shifts each start to its own place.
  firstPredecessor_.assign(body.blockCount() + 2, 0);
  // The ranks are not known yet, and lend their room.
  forEachEdge(body, rank_, [&](Block, Block to) { ++firstPredecessor_[to.index + 2]; });
  std::partial_sum(firstPredecessor_.begin(), firstPredecessor_.end(), firstPredecessor_.begin());
  predecessors_.resize(firstPredecessor_.back());
  forEachEdge(body, rank_, [&](Block from, Block to) {
    predecessors_[firstPredecessor_[to.index + 1]++] = from;
  });
}

void Cfg::findOrder(const Body &body) {
  struct Visit {
    Block block;
    uint32_t successorsLeft;
    const Block *successors;
  };
  constexpr uint32_t kUnseen = Block::kNone;
  rank_.assign(body.blockCount(), kUnseen);
  order_.reserve(body.layout().size());

  ScratchVector<Visit> stack;
  stack.reserve(body.layout().size());
  const auto enter = [&](Block block) {
    rank_[block.index] = 0;
    const std::span<const Block> successors = body.successors(block);
    stack.emplace_back(block, static_cast<uint32_t>(successors.size()), successors.data());
  };
  if (!body.layout().empty()) {
    enter(body.entry());
  }
  while (!stack.empty()) {
    Visit &top = stack.back();
    if (top.successorsLeft == 0) {
      order_.push_back(top.block);
      stack.pop_back();
      continue;
    }
    // The last successor is entered first, so that the first comes first once reversed.
    const Block successor = top.successors[--top.successorsLeft];
    if (rank(successor) == kUnseen) {
      enter(successor);
    }
  }
  std::ranges::reverse(order_);
  reachableCount_ = static_cast<uint32_t>(order_.size());

  for (const Block block : body.layout()) {
    if (rank(block) == kUnseen) {
      order_.push_back(block);
    }
  }
  for (uint32_t position = 0; position < order_.size(); ++position) {
    rank_[order_[position].index] = position;
  }
}

bool removeUnreachableBlocks(Body &body) {
  return body.layout().size() > 1 && removeUnreachableBlocks(body, Cfg(body));
}

bool removeUnreachableBlocks(Body &body, const Cfg &cfg) {
  if (cfg.reversePostOrder().size() == body.layout().size()) {
    return false;
  }
  std::vector<Block> kept;
  kept.reserve(cfg.reversePostOrder().size());
  for (const Block block : body.layout()) {
    if (!cfg.isReachable(block)) {
      continue;
    }
    kept.push_back(block);
    for (Value phi = body.first(block); phi && body.op(phi) == Op::Phi; phi = body.next(phi)) {
      dropIncomingFromUnreachable(body, cfg, phi);
    }
  }
  replaceAddressesOfUnreachable(body, cfg);
  body.setLayout(std::move(kept));
  return true;
}

} // namespace lockstep::ir
