#pragma once

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/dominators.h"
#include "backend/ir/loops.h"
#include "backend/ir/replacements.h"

#include <lockstep/builder.h>

#include <optional>

namespace lockstep::opt {

/// The function that the passes work on, with the analyses that they share.
class Unit {
public:
  Unit(Module &module, FunctionId function, const StepGate &gate)
      : module(module), body(module.body(function)), gate(gate) {}

  bool hasBranches() const { return body.layout().size() > 1; }
  /// Whether any cycle exists, which is cheaper to know than the loops.
  bool hasCycles();
  const ir::Cfg &cfg();
  const ir::Dominators &dominators();
  const ir::Loops &loops();
  /// The reachable blocks, each after those that dominate it.
  std::span<const Block> reversePostOrder() {
    return hasBranches() ? cfg().reversePostOrder() : body.layout();
  }

  /// A pass calls this once it has changed any edge.
  void forgetEdges();
  void removeUnreachableBlocks();
  /// Joins each block to its only predecessor, where that goes nowhere else.
  void mergeStraightBlocks();
  /// Replaces a terminator by a branch to one of its targets.
  void jumpStraightTo(Value terminator, Block target);

  Module &module;
  ir::Body &body;
  const StepGate &gate;
  /// False while no instruction can have lost its last use, so a second clean-up is free.
  bool mayHaveDeadCode = true;

private:
  void absorb(Block block, Block next, ir::Replacements &replacements);

  std::optional<ir::Cfg> cfg_;
  std::optional<ir::Dominators> dominators_;
  std::optional<ir::Loops> loops_;
};

} // namespace lockstep::opt
