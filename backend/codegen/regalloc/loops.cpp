#include "backend/codegen/regalloc/loops.h"

#include <algorithm>

namespace lockstep::codegen {

Loops::Loops(const MachineFunction &function) {
  findRuns(function);
  if (loops_.empty()) {
    return;
  }
  around_.resize(function.blockCount());
  ScratchVector<const Loop *> open;
  auto next = loops_.begin();
  for (uint32_t block = 0; block < function.blockCount(); ++block) {
    while (!open.empty() && open.back()->lastBlock < block) {
      open.pop_back();
    }
    if (next != loops_.end() && next->header == block) {
      open.push_back(&*next);
      next->depth = static_cast<uint32_t>(open.size());
      next->outermostLastBlock = open.front()->lastBlock;
      ++next;
    }
    around_[block] = open.empty() ? nullptr : open.back();
  }
}

void Loops::findRuns(const MachineFunction &function) {
  ScratchVector<Loop> outermost;
  for (uint32_t header = function.blockCount(); header-- > 1;) {
    Loop loop{.header = header, .lastBlock = function.predecessors(header).back()};
    if (loop.lastBlock < header) {
      continue;
    }
    while (!outermost.empty() && outermost.back().header <= loop.lastBlock) {
      loop.lastBlock = std::max(loop.lastBlock, outermost.back().lastBlock);
      loop.innermost = false;
      outermost.pop_back();
    }
    loop.first = function.blocks[header].first;
    loop.last = function.blocks[loop.lastBlock].last;
    outermost.push_back(loop);
    loops_.push_back(loop);
  }
  std::ranges::reverse(loops_);
}

} // namespace lockstep::codegen
