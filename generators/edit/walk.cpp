#include "generators/edit/walk.h"

namespace lockstep::generators {

std::vector<Value> instructionsOf(const ir::Body &body) {
  std::vector<Value> instructions;
  instructions.reserve(body.instructionCount());
  for (const Block block : body.layout()) {
    for (const Value instruction : body.instructions(block)) {
      instructions.push_back(instruction);
    }
  }
  return instructions;
}

std::vector<Site> instructionsOf(const Module &module) {
  std::vector<Site> sites;
  for (const FunctionId function : ir::functionsOf(module)) {
    for (const Value instruction : instructionsOf(module.body(function))) {
      sites.push_back({function, instruction});
    }
  }
  return sites;
}

std::vector<Value> resultsOf(const ir::Body &body, Value instruction) {
  if (body.type(instruction).isVoid()) {
    return {};
  }
  const Value second = body.second(instruction);
  return second ? std::vector{instruction, second} : std::vector{instruction};
}

std::vector<uint32_t> countUses(const ir::Body &body) {
  std::vector<uint32_t> uses(body.valueCount());
  for (const Value instruction : instructionsOf(body)) {
    for (const Value operand : body.operands(instruction)) {
      ++uses[operand.index];
    }
  }
  return uses;
}

FunctionId directCallee(const ir::Body &body, Value instruction) {
  if (body.op(instruction) != Op::Call) {
    return {};
  }
  const Value callee = body.operand(instruction, 0);
  return body.op(callee) == Op::FunctionAddress ? FunctionId{body.immediate(callee)} : FunctionId{};
}

bool mustBeConstant(const ir::Body &body, Value instruction, size_t operand) {
  const Op op = body.op(instruction);
  return (op == Op::Shuffle && operand == 2) || (op == Op::Switch && operand > 0);
}

} // namespace lockstep::generators
