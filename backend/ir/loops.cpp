#include "backend/ir/loops.h"

namespace lockstep::ir {

Loops::Loops(const Body &body, const Cfg &cfg, const Dominators &dominators)
    : blocks_(body.blockCount()) {
  const std::span<const Block> order = cfg.reversePostOrder();
  ScratchVector<Block> latches;
  // Backwards, so that inner loops are found first.
  for (size_t position = order.size(); position-- > 0;) {
    const Block header = order[position];
    for (const Block predecessor : cfg.predecessors(header)) {
      if (dominators.dominates(header, predecessor)) {
        latches.push_back(predecessor);
      }
    }
    if (!latches.empty()) {
      collect(header, latches, cfg);
    }
  }
  for (const Block block : order) {
    if (loopOf(block) == block) {
      blocks_[block.index].depth = parent(block) ? depth(parent(block)) + 1 : 1;
    } else if (loopOf(block)) {
      blocks_[block.index].depth = depth(loopOf(block));
    }
  }
}

void Loops::collect(Block header, ScratchVector<Block> &pending, const Cfg &cfg) {
  blocks_[header.index].loop = header;
  while (!pending.empty()) {
    Block block = pending.back();
    pending.pop_back();
    if (loopOf(block)) {
      // An inner loop is passed over as a whole.
      block = loopOf(block);
      while (parent(block)) {
        block = parent(block);
      }
      if (block == header) {
        continue;
      }
      blocks_[block.index].parent = header;
    } else {
      blocks_[block.index].loop = header;
    }
    for (const Block predecessor : cfg.predecessors(block)) {
      if (cfg.isReachable(predecessor)) {
        pending.push_back(predecessor);
      }
    }
  }
}

bool Loops::contains(Block header, Block block) const {
  Block loop = loopOf(block);
  while (loop && depth(loop) > depth(header)) {
    loop = parent(loop);
  }
  return loop == header;
}

} // namespace lockstep::ir
