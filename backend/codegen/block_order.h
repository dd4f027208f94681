#pragma once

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
};

BlockOrder orderBlocks(const ir::Body &body, const ir::Cfg &cfg);

} // namespace lockstep::codegen
