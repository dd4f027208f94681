#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <utility>
#include <vector>

// Reverse post-order, but with each loop in one piece and the blocks that never return at the end.
namespace lockstep::opt {
namespace {

std::vector<Block> withLoopsTogether(Unit &unit) {
  const ir::Loops &loops = unit.loops();
  const std::span<const Block> order = unit.reversePostOrder();
  // Each block joins the end of its loop's list, and a header also that of the loop around it.
  std::vector<Block> next(unit.body.blockCount());
  std::vector<Block> lastOfLoop(unit.body.blockCount());
  const auto linkAfter = [&](Block earlier, Block block) {
    next[block.index] = std::exchange(next[earlier.index], block);
  };
  Block lastOfAll = order.front();
  for (const Block block : order.subspan(1)) {
    const bool isHeader = loops.loopOf(block) == block;
    const Block loop = isHeader ? loops.parent(block) : loops.loopOf(block);
    const Block earlier = loop ? lastOfLoop[loop.index] : lastOfAll;
    linkAfter(earlier, block);
    for (Block around = loops.loopOf(block); around; around = loops.parent(around)) {
      if (around == block || lastOfLoop[around.index] == earlier) {
        lastOfLoop[around.index] = block;
      }
    }
    lastOfAll = lastOfAll == earlier ? block : lastOfAll;
  }
  std::vector<Block> layout;
  for (Block block = order.front(); block; block = next[block.index]) {
    layout.push_back(block);
  }
  return layout;
}

} // namespace

void layOutBlocks(Unit &unit) {
  if (!unit.hasBranches()) {
    return;
  }
  ir::Body &body = unit.body;
  const std::span<const Block> order = unit.reversePostOrder();
  std::vector<Block> layout =
      unit.hasCycles() ? withLoopsTogether(unit) : std::vector(order.begin(), order.end());
  const auto isCold = [&](Block block) {
    return block != order.front() && body.op(body.last(block)) == Op::Unreachable;
  };
  std::erase_if(layout, isCold);
  std::ranges::copy_if(order, std::back_inserter(layout), isCold);
  body.setLayout(std::move(layout));
}

} // namespace lockstep::opt
