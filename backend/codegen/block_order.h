#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/scratch.h"

#include <cstdint>

namespace lockstep::codegen {

struct BlockOrder {
  /// A reverse post-order of the reachable blocks, in which the blocks of a loop stand together
  /// unless the function has a loop with two entries.
  ScratchVector<Block> blocks;
  /// By block index.
  ScratchVector<uint32_t> loopDepth;
  /// Likewise. A block is cold if it ends in `unreachable`, or if only cold edges lead to it.
  ScratchVector<Weight> weights;
};

/// Whether the weights of the terminator of `block` make its edge of that number cold.
bool isColdEdge(const ir::Body &body, const BlockOrder &order, Block block, size_t edge);

BlockOrder orderBlocks(const ir::Body &body, const ir::Cfg &cfg);

} // namespace lockstep::codegen
