#include "generators/edit/control_flow.h"

#include "backend/ir/cfg.h"
#include "generators/edit/body_copy.h"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

namespace lockstep::generators {
namespace {

void appendJump(ir::Body &body, Block block, Block target) {
  body.append(block, body.create(Op::Br, {}, {}, {}, std::array{target}));
}

std::set<Block> successorsOf(const ir::Body &body, Block block) {
  const auto successors = body.successors(block);
  return {successors.begin(), successors.end()};
}

/// Leaves `block` empty, and notes what its phis become.
void moveToEnd(ir::Body &body, Block block, Block predecessor, std::vector<Value> &replacements) {
  for (const Block successor : successorsOf(body, block)) {
    body.redirectIncoming(successor, block, predecessor);
  }
  body.remove(body.terminator(predecessor));
  for (const Value instruction : body.instructions(block)) {
    body.remove(instruction);
    if (body.op(instruction) == Op::Phi) {
      replacements[instruction.index] = body.operand(instruction, 0);
    } else {
      body.append(predecessor, instruction);
    }
  }
}

} // namespace

std::vector<Value> zeroResults(Module &module, FunctionId function) {
  std::vector<Value> zeros;
  for (const Param &result : module.signature(function).results) {
    zeros.push_back(module.body(function).constant(result.type, 0));
  }
  return zeros;
}

void replaceTerminator(ir::Body &body, Block block, Op op, std::span<const Value> operands,
                       std::span<const Block> targets) {
  const Value replacement = body.create(op, {}, operands, {}, targets);
  for (const Block successor : successorsOf(body, block)) {
    if (std::ranges::count(body.targets(replacement), successor) == 0) {
      body.removeIncoming(successor, block);
    }
  }
  body.remove(body.terminator(block));
  body.append(block, replacement);
}

void mergeIntoPredecessors(ir::Body &body, std::span<const Block> blocks) {
  const ir::Cfg cfg(body);
  std::vector<Block> mergedInto(body.blockCount());
  std::vector<Value> replacements(body.valueCount());
  for (const Block block : blocks) {
    if (!cfg.isReachable(block) || cfg.predecessors(block).size() != 1) {
      continue;
    }
    Block predecessor = cfg.predecessors(block).front();
    while (mergedInto[predecessor.index]) {
      predecessor = mergedInto[predecessor.index];
    }
    if (body.op(body.terminator(predecessor)) == Op::Br) {
      moveToEnd(body, block, predecessor, replacements);
      mergedInto[block.index] = predecessor;
    }
  }
  std::vector<Block> layout(body.layout().begin(), body.layout().end());
  std::erase_if(layout, [&](Block block) { return static_cast<bool>(mergedInto[block.index]); });
  body.setLayout(std::move(layout));
  body.replaceUses(replacements);
}

void bypassEmptyBlock(ir::Body &body, Block block) {
  const Block target = body.successors(block).front();
  const bool hasPhis = body.op(body.first(target)) == Op::Phi;
  const ir::Cfg cfg(body);
  for (const Block predecessor : cfg.predecessors(block)) {
    const Value terminator = body.terminator(predecessor);
    const bool alreadyLeads = std::ranges::count(body.targets(terminator), target) != 0;
    if (body.op(terminator) == Op::IndirectBr || (hasPhis && alreadyLeads)) {
      continue;
    }
    std::vector<Block> targets(body.targets(terminator).begin(), body.targets(terminator).end());
    std::ranges::replace(targets, block, target);
    body.setTargets(terminator, targets);
    for (Value phi = body.first(target); body.op(phi) == Op::Phi; phi = body.next(phi)) {
      body.addIncoming(phi, body.incoming(phi, block), predecessor);
    }
  }
}

void inlineCall(Module &module, Site call) {
  ir::Body &body = module.body(call.function);
  const ir::Body &callee = module.body(directCallee(body, call.value));
  const Block before = body.blockOf(call.value);
  const Block after = body.splitBefore(call.value);
  const auto argument = [&](Value leaf) {
    const bool isArgument = callee.op(leaf) == Op::Argument;
    return isArgument ? body.operand(call.value, 1 + callee.immediate(leaf)) : Value{};
  };
  BodyCopy copy(callee, body, {.leaf = argument});
  copy.copyBlocks();
  appendJump(body, before, copy.blockFor(callee.entry()));

  const std::vector<Value> results = resultsOf(body, call.value);
  std::vector<Value> replacements(body.valueCount());
  for (const Value result : results) {
    replacements[result.index] = body.create(Op::Phi, {body.type(result)}, {});
    body.insertBefore(call.value, replacements[result.index]);
  }
  body.remove(call.value);
  for (const Value original : instructionsOf(callee)) {
    const Value instruction = copy.valueFor(original);
    const Block block = body.blockOf(instruction);
    if (body.op(instruction) == Op::Slot) {
      body.remove(instruction);
      body.insert(body.entry(), body.first(body.entry()), instruction);
    } else if (body.op(instruction) == Op::Ret) {
      for (size_t index = 0; index < results.size(); ++index) {
        body.addIncoming(replacements[results[index].index], body.operand(instruction, index),
                         block);
      }
      body.remove(instruction);
      appendJump(body, block, after);
    }
  }
  body.replaceUses(replacements);
}

} // namespace lockstep::generators
