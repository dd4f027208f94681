#include "backend/opt/unit.h"

#include "backend/builder/simplifier.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace lockstep::opt {

bool Unit::mayHave(std::initializer_list<Op> ops) {
  const uint32_t count = body.valueCount();
  for (uint32_t index = std::exchange(surveyed_, count); index < count; ++index) {
    seenOps_[std::to_underlying(body.op(Value{index}))] = true;
  }
  return std::ranges::any_of(ops, [&](Op op) { return seenOps_[std::to_underlying(op)]; });
}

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

ScratchVector<Block> Unit::loopHeaders() {
  ScratchVector<Block> headers;
  for (const Block block : body.layout()) {
    if (loops().loopOf(block) == block) {
      headers.push_back(block);
    }
  }
  return headers;
}

ScratchVector<uint32_t> Unit::countUses() const {
  ScratchVector<uint32_t> uses(body.valueCount());
  for (const Block block : body.layout()) {
    for (const Value value : body.instructions(block)) {
      for (const Value operand : body.operands(value)) {
        ++uses[operand.index];
      }
    }
  }
  return uses;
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

void Unit::removeEmptiedBlocks() {
  forgetEdges();
  if (mayHave({Op::BlockAddress})) {
    return removeUnreachableBlocks();
  }
  std::vector<Block> kept(body.layout().begin(), body.layout().end());
  std::erase_if(kept, [&](Block block) { return !body.first(block); });
  body.setLayout(std::move(kept));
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
    removeEmptiedBlocks();
  }
}

void Unit::jumpStraightTo(Value terminator, Block target) {
  for (const Block other : body.targets(terminator)) {
    if (other != target) {
      body.removeIncoming(other, body.blockOf(terminator));
    }
  }
  body.setOp(terminator, Op::Br);
  body.setDetails(terminator, {});
  body.setOperands(terminator, {});
  body.setTargets(terminator, std::array{target});
}

void Unit::retarget(Value terminator, Block from, Block to) {
  for (size_t index = 0; index < body.targets(terminator).size(); ++index) {
    if (body.targets(terminator)[index] == from) {
      body.setTarget(terminator, index, to);
    }
  }
}

void Unit::addWayIn(Block target, Block via, Block from) {
  for (Value phi = body.first(target); body.op(phi) == Op::Phi; phi = body.next(phi)) {
    const Value value = body.incoming(phi, via);
    const bool isPassedBy = body.op(value) == Op::Phi && body.blockOf(value) == via;
    body.addIncoming(phi, isPassedBy ? body.incoming(value, from) : value, from);
  }
}

Value Unit::addPhi(Block block, Type type) {
  const Value phi = body.create(Op::Phi, {type}, {});
  body.insert(block, body.first(block), phi);
  return phi;
}

void Unit::addJump(Block block, Block target) {
  body.append(block, body.create(Op::Br, {}, {}, {}, std::array{target}));
}

Value Unit::addBefore(Value position, Op op, Type type, std::initializer_list<Value> operands,
                      const Details &details) {
  const Value value = body.create(op, {type}, operands, details);
  body.insertBefore(position, value);
  return value;
}

Value Unit::computeBefore(Value position, Op op, Type type, std::initializer_list<Value> operands,
                          const Details &details) {
  const BuilderOptions options{.gate = gate};
  builder::Expression simple(op, operands, details);
  if (const auto known = builder::Simplifier(body, options).simplify(simple, {type})) {
    return known->first;
  }
  const Value value = body.create(simple.op, {type}, simple.inputs(), simple.details);
  body.insertBefore(position, value);
  return value;
}

void Unit::turnInto(Value value, Op op, std::initializer_list<Value> operands,
                    const Details &details) {
  body.setOp(value, op);
  body.setOperands(value, operands);
  body.setTargets(value, {});
  body.setDetails(value, details);
  mayHaveDeadCode = true;
}

} // namespace lockstep::opt
