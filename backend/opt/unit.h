#pragma once

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/dominators.h"
#include "backend/ir/loops.h"
#include "backend/ir/replacements.h"

#include <lockstep/builder.h>

#include <array>
#include <initializer_list>
#include <optional>

namespace lockstep::opt {

/// The function that the passes work on, with the analyses that they share.
class Unit {
public:
  Unit(Module &module, FunctionId function, const StepGate &gate)
      : module(module), function(function), body(module.body(function)), gate(gate) {}

  /// False only if no value has one of the ops, which lets most passes return at once.
  bool mayHave(std::initializer_list<Op> ops);

  bool hasBranches() const { return body.layout().size() > 1; }
  /// Whether any cycle exists, which is cheaper to know than the loops.
  bool hasCycles();
  const ir::Cfg &cfg();
  const ir::Dominators &dominators();
  const ir::Loops &loops();
  ScratchVector<Block> loopHeaders();
  /// By value.
  ScratchVector<uint32_t> countUses() const;
  /// The reachable blocks, each after those that dominate it.
  std::span<const Block> reversePostOrder() {
    return hasBranches() ? cfg().reversePostOrder() : body.layout();
  }

  /// A pass calls this once it has changed any edge.
  void forgetEdges();
  void removeUnreachableBlocks();
  /// Drops the blocks that a pass has emptied, and to which nothing leads any more.
  void removeEmptiedBlocks();
  /// Moves `next` to the end of `block`, whose terminator is the only way to it.
  void absorb(Block block, Block next, ir::Replacements &replacements);
  /// Joins each block to its only predecessor, where that goes nowhere else.
  void mergeStraightBlocks();
  /// Replaces a terminator by a branch to one of its targets.
  void jumpStraightTo(Value terminator, Block target);
  /// Makes a terminator go to `to` wherever it went to `from`. Phis are left alone.
  void retarget(Value terminator, Block from, Block to);
  /// The phis of `target` take from `from` what they would take by way of `via`.
  void addWayIn(Block target, Block via, Block from);

  // Adding instructions.
  /// An empty one, at the start of the block.
  Value addPhi(Block block, Type type);
  /// To a block that has no terminator.
  void addJump(Block block, Block target);
  Value addBefore(Value position, Op op, Type type, std::initializer_list<Value> operands,
                  const Details &details = {});
  /// The same for a computation, which may fold away.
  Value computeBefore(Value position, Op op, Type type, std::initializer_list<Value> operands,
                      const Details &details = {});
  /// Makes an instruction another, of the same type and in the same place.
  void turnInto(Value value, Op op, std::initializer_list<Value> operands,
                const Details &details = {});

  Module &module;
  FunctionId function;
  ir::Body &body;
  const StepGate &gate;
  /// False while no instruction can have lost its last use, so a second clean-up is free.
  bool mayHaveDeadCode = true;
  /// Likewise, false while no index into a slot can have become a constant.
  bool mayHaveNewFields = true;
  /// Likewise, false while no loop can have lost its branches.
  bool mayHaveNewCountedLoops = true;
  /// The headers of loops that do several rounds at once, and of those that do what they leave.
  ScratchVector<Block> widenedLoops;

private:
  /// By op, over the values up to `surveyed_`. An op that a value is given later is not seen.
  std::array<bool, ir::kOpTable.size()> seenOps_{};
  uint32_t surveyed_ = 0;
  std::optional<ir::Cfg> cfg_;
  std::optional<ir::Dominators> dominators_;
  std::optional<ir::Loops> loops_;
};

} // namespace lockstep::opt
