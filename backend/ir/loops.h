#pragma once

#include "backend/ir/cfg.h"
#include "backend/ir/dominators.h"
#include "backend/ir/scratch.h"

#include <cstdint>

namespace lockstep::ir {

/// The natural loops, each named by its header. A cycle with several ways in is none.
class Loops {
public:
  Loops(const Body &body, const Cfg &cfg, const Dominators &dominators);

  /// The innermost loop that holds the block, or no block.
  Block loopOf(Block block) const { return blocks_[block.index].loop; }
  /// The loop around a loop, or no block.
  Block parent(Block header) const { return blocks_[header.index].parent; }
  /// How many loops hold the block.
  uint32_t depth(Block block) const { return blocks_[block.index].depth; }
  bool contains(Block header, Block block) const;

private:
  struct Entry {
    Block loop;
    Block parent;
    uint32_t depth = 0;
  };

  void collect(Block header, ScratchVector<Block> &pending, const Cfg &cfg);

  ScratchVector<Entry> blocks_;
};

} // namespace lockstep::ir
