#include "generators/edit/body_copy.h"

#include "generators/edit/walk.h"

#include <utility>

namespace lockstep::generators {

BodyCopy::BodyCopy(const ir::Body &source, ir::Body &target, CopyRules rules)
    : source_(source), target_(target), rules_(std::move(rules)), values_(source.valueCount()),
      blocks_(source.blockCount()) {}

void BodyCopy::copyBlocks() {
  for (const Block block : source_.layout()) {
    blocks_[block.index] = target_.createBlock();
  }
  // A use may be laid out before its definition, so operands wait until every value exists.
  const std::vector<Value> instructions = instructionsOf(source_);
  for (const Value instruction : instructions) {
    createUnconnected(instruction, blockFor(source_.blockOf(instruction)));
  }
  for (const Value instruction : instructions) {
    connect(instruction);
  }
}

Value BodyCopy::copyInstruction(Value instruction, Block block) {
  const Value copy = createUnconnected(instruction, block);
  connect(instruction);
  return copy;
}

Value BodyCopy::valueFor(Value original) {
  Value &copy = values_[original.index];
  if (!copy) {
    const bool isResult = !source_.isLeaf(source_.definition(original));
    copy = isResult ? target_.constant(typeFor(source_.type(original)), 0) : copyLeaf(original);
  }
  return copy;
}

Value BodyCopy::copyLeaf(Value leaf) {
  if (const Value chosen = rules_.leaf ? rules_.leaf(leaf) : Value{}) {
    return chosen;
  }
  const Type type = source_.type(leaf);
  if (source_.isConstant(leaf)) {
    return target_.constant(type, source_.lanes(leaf));
  }
  if (source_.op(leaf) == Op::BlockAddress) {
    const Block block = blockFor(Block{source_.immediate(leaf)});
    return block ? target_.leaf(Op::BlockAddress, type, block.index) : target_.constant(type, 0);
  }
  return target_.leaf(source_.op(leaf), typeFor(type), source_.immediate(leaf));
}

Value BodyCopy::createUnconnected(Value instruction, Block block) {
  const ir::ResultTypes types = source_.resultTypes(instruction);
  Details details = source_.details(instruction);
  details.memoryType = typeFor(details.memoryType);
  if (source_.op(instruction) == Op::Call && rules_.signature) {
    details.immediate = rules_.signature(SignatureId{details.immediate}).index;
  }
  const Value copy =
      target_.create(source_.op(instruction), {typeFor(types.first), typeFor(types.second)},
                     source_.operands(instruction), details, source_.targets(instruction));
  target_.append(block, copy);
  bind(instruction, copy);
  if (const Value second = source_.second(instruction)) {
    bind(second, target_.second(copy));
  }
  return copy;
}

void BodyCopy::connect(Value instruction) {
  const Value copy = values_[instruction.index];
  const auto operands = source_.operands(instruction);
  for (size_t index = 0; index < operands.size(); ++index) {
    target_.setOperand(copy, index, valueFor(operands[index]));
  }
  const auto targets = source_.targets(instruction);
  for (size_t index = 0; index < targets.size(); ++index) {
    target_.setTarget(copy, index, blockFor(targets[index]));
  }
}

} // namespace lockstep::generators
