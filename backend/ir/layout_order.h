#pragma once

#include "backend/ir/body.h"
#include "backend/ir/scratch.h"

#include <cstdint>

namespace lockstep::ir {

/// Whether each block is entered from an earlier one. That is usual, and proves without building a
/// graph that all are reachable, and that each comes after those that dominate it.
inline bool isLaidOutForwards(const Body &body) {
  if (body.layout().size() == 1) {
    return true;
  }
  ScratchVector<uint8_t> entered(body.blockCount());
  entered[body.entry().index] = 1;
  for (const Block block : body.layout()) {
    if (entered[block.index] == 0) {
      return false;
    }
    for (const Block successor : body.successors(block)) {
      entered[successor.index] = 1;
    }
  }
  return true;
}

} // namespace lockstep::ir
