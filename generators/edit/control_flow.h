#pragma once

#include "backend/ir/body.h"
#include "generators/edit/walk.h"

#include <lockstep/module.h>

#include <span>
#include <vector>

// These keep phis in step, and may leave blocks unreachable.
namespace lockstep::generators {

/// Operands for a `ret` whose results do not matter.
std::vector<Value> zeroResults(Module &module, FunctionId function);

/// Gives a block another terminator, whose targets must be among the old one's.
void replaceTerminator(ir::Body &body, Block block, Op op, std::span<const Value> operands,
                       std::span<const Block> targets = {});

/// Joins each of these blocks that only a `br` leads to onto its predecessor.
void mergeIntoPredecessors(ir::Body &body, std::span<const Block> blocks);

/// Sends the predecessors of a block that holds only a `br` straight to its target, except where a
/// phi would have to tell two edges from one block apart.
void bypassEmptyBlock(ir::Body &body, Block block);

/// Replaces a direct call of another defined function with that function's body.
void inlineCall(Module &module, Site call);

} // namespace lockstep::generators
