#include "backend/opt/unit.h"

#include <algorithm>
#include <array>

namespace lockstep::opt {

bool Unit::hasCycles() {
  return hasBranches() && std::ranges::any_of(reversePostOrder(), [&](Block block) {
           return std::ranges::any_of(body.successors(block), [&](Block successor) {
             return cfg_->rank(successor) <= cfg_->rank(block);
           });
         });
}

const ir::Cfg &Unit::cfg() { return cfg_ ? *cfg_ : cfg_.emplace(body); }

const ir::Dominators &Unit::dominators() {
  return dominators_ ? *dominators_ : dominators_.emplace(body, cfg());
}

const ir::Loops &Unit::loops() {
  return loops_ ? *loops_ : loops_.emplace(body, cfg(), dominators());
}

void Unit::forgetEdges() {
  cfg_.reset();
  dominators_.reset();
  loops_.reset();
  mayHaveDeadCode = true;
}

void Unit::removeUnreachableBlocks() {
  if (hasBranches() && ir::removeUnreachableBlocks(body, cfg())) {
    forgetEdges();
  }
}

void Unit::absorb(Block block, Block next, ir::Replacements &replacements) {
  body.remove(body.terminator(block));
  for (const Value value : body.instructions(next)) {
    if (body.op(value) == Op::Phi) {
      replacements.replace(value, body.operand(value, 0));
    } else {
      body.remove(value);
      body.append(block, value);
    }
  }
  for (const Block successor : body.successors(block)) {
    body.redirectIncoming(successor, next, block);
  }
}

void Unit::mergeStraightBlocks() {
  ir::Replacements replacements(body);
  bool merged = false;
  for (const Block block : reversePostOrder()) {
    while (body.first(block) && body.op(body.last(block)) == Op::Br) {
      const Block next = body.successors(block).front();
      if (cfg().predecessors(next).size() != 1) {
        break;
      }
      absorb(block, next, replacements);
      merged = true;
    }
  }
  if (merged) {
    replacements.apply();
    forgetEdges();
    removeUnreachableBlocks();
  }
}

void Unit::jumpStraightTo(Value terminator, Block target) {
  for (const Block other : body.targets(terminator)) {
    if (other != target) {
      body.removeIncoming(other, body.blockOf(terminator));
    }
  }
  body.setOp(terminator, Op::Br);
  body.setOperands(terminator, {});
  body.setTargets(terminator, std::array{target});
}

} // namespace lockstep::opt
