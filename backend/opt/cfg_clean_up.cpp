#include "backend/opt/branch_target.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>

namespace lockstep::opt {
namespace {

/// Of a block that does nothing but branch. One that leads to phis stays: it is where their copies
/// go, and often a loop's preheader.
Block forwardsTo(const ir::Body &body, Block block) {
  const Value first = body.first(block);
  if (body.op(first) != Op::Br) {
    return {};
  }
  const Block target = body.targets(first).front();
  return body.op(body.first(target)) == Op::Phi ? Block{} : target;
}

bool skipEmptyBlocks(Unit &unit) {
  ir::Body &body = unit.body;
  const std::span<const Block> order = unit.reversePostOrder();
  bool changed = false;
  // Backwards, so that a chain of empty blocks is already short when its start is met.
  for (size_t position = order.size(); position-- > 0;) {
    const Value terminator = body.terminator(order[position]);
    if (body.op(terminator) == Op::IndirectBr) {
      continue;
    }
    for (size_t index = 0; index < body.targets(terminator).size(); ++index) {
      if (const Block further = forwardsTo(body, body.targets(terminator)[index])) {
        body.setTarget(terminator, index, further);
        changed = true;
      }
    }
  }
  return changed;
}

bool foldBranches(Unit &unit) {
  const ir::Body &body = unit.body;
  bool changed = false;
  for (const Block block : body.layout()) {
    const Value terminator = body.terminator(block);
    const std::span<const Block> targets = body.targets(terminator);
    if (targets.empty() || body.op(terminator) == Op::Br) {
      continue;
    }
    const bool allAlike =
        std::ranges::all_of(targets, [&](Block target) { return target == targets.front(); });
    if (const Block taken = allAlike ? targets.front()
                                     : takenTarget(body, terminator, body.operand(terminator, 0))) {
      unit.jumpStraightTo(terminator, taken);
      changed = true;
    }
  }
  return changed;
}

} // namespace

void cleanUpCfg(Unit &unit) {
  if (!unit.hasBranches()) {
    return;
  }
  const bool skipped = skipEmptyBlocks(unit);
  if (foldBranches(unit) || skipped) {
    unit.forgetEdges();
    unit.removeUnreachableBlocks();
  }
  unit.mergeStraightBlocks();
}

} // namespace lockstep::opt
