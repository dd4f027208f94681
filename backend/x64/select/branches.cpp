#include "backend/x64/select/branches.h"

#include "backend/x64/select/topics.h"

#include <algorithm>
#include <utility>

namespace lockstep::x64 {

using namespace codegen;

BranchSelector::BranchSelector(Selection &out)
    : out_(out), cfg_(out.body), order_(orderBlocks(out.body, cfg_)),
      blocks_(out.body.blockCount()) {
  for (const Block block : order_.blocks) {
    blocks_[block.index].label = out.code.addLabel();
  }
}

void BranchSelector::selectLabel() {
  const ir::Body &body = out_.body;
  const Weight weight = weightOf(out_.block);
  out_.emitLabel(blocks_[out_.block.index].label, weight, weight == kColdWeight);
  for (Value phi = body.first(out_.block); body.op(phi) == Op::Phi; phi = body.next(phi)) {
    if (out_.infoOf(phi).uses != 0) {
      out_.define(phi, out_.temporary(isInVectorRegister(body.type(phi))));
      out_.code.appendOperand({out_.infoOf(phi).reg.index, Role::Def});
    }
  }
}

void BranchSelector::selectTerminator() {
  const auto targets = out_.body.targets(out_.current);
  switch (out_.body.op(out_.current)) {
  case Op::Br:
    jumpTo(targets[0]);
    break;
  case Op::CondBr: {
    const Condition condition = testCondition(out_, out_.operand(0));
    const Label taken = edgeTo(0);
    branch(condition, taken, edgeTo(1));
    break;
  }
  case Op::Switch:
    selectSwitch();
    break;
  case Op::IndirectBr:
    selectIndirectBranch();
    break;
  default:
    out_.emit(Opcode::Trap, 0, {});
    break;
  }
  emitEdges();
}

bool BranchSelector::hasPhis(Block block) const {
  return out_.body.op(out_.body.first(block)) == Op::Phi;
}

/// Looking through a phi for each of its edges would be quadratic.
void BranchSelector::collectPhiInputs() {
  for (const Block block : order_.blocks) {
    for (Value phi = out_.body.first(block); out_.body.op(phi) == Op::Phi;
         phi = out_.body.next(phi)) {
      const auto sources = out_.body.targets(phi);
      for (size_t index = 0; index < sources.size() && out_.infoOf(phi).uses != 0; ++index) {
        phiInputs_.push_back(
            {{sources[index], block}, phiInputs_.size(), out_.body.operand(phi, index)});
      }
    }
  }
  std::ranges::sort(phiInputs_);
}

void BranchSelector::jumpTo(Block target) {
  out_.emit(Opcode::Jump, 0, {blocks_[target.index].label});
  if (!hasPhis(target)) {
    return;
  }
  for (const PhiInput &input :
       std::ranges::equal_range(phiInputs_, std::pair(out_.block, target), {}, &PhiInput::edge)) {
    out_.code.appendOperand({out_.reg(input.value).index, Role::BlockArgument});
  }
}

/// The label for one edge of a two-way branch.
Label BranchSelector::edgeTo(size_t number) {
  const auto targets = out_.body.targets(out_.current);
  const Block target = targets[number];
  if (cfg_.predecessors(target).size() == 1 && !hasPhis(target) && targets[0] != targets[1]) {
    return blocks_[target.index].label;
  }
  edges_.push_back(
      {out_.code.addLabel(), target, {}, isColdEdge(out_.body, order_, out_.block, number)});
  return edges_.back().label;
}

/// The label for one of the many edges that a switch may have to one block. They pass the block's
/// arguments through one landing.
Label BranchSelector::sharedEdgeTo(Block target) {
  BlockInfo &info = blocks_[target.index];
  if (hasPhis(target) && !info.landing) {
    info.landing = out_.code.addLabel();
    landings_.push_back(target);
  }
  edges_.push_back({out_.code.addLabel(), target, info.landing});
  return edges_.back().label;
}

void BranchSelector::emitEdges() {
  // The way out of a loop goes out of line, unless it is the loop's last branch that takes it.
  const auto goesBack = [&](Block target) { return cfg_.rank(target) <= cfg_.rank(out_.block); };
  const bool endsLoop = std::ranges::any_of(out_.body.targets(out_.current), goesBack);
  if (edges_.size() == 2 && goesBack(edges_[1].target)) {
    std::swap(edges_[0], edges_[1]);
  }
  const auto begin = [&](Label label, Block target, bool isCold) {
    const Weight weight = isCold ? kColdWeight : std::min(weightOf(out_.block), weightOf(target));
    out_.emitLabel(label, weight,
                   (weight < weightOf(out_.block) && !endsLoop) || weight == kColdWeight);
  };
  for (const Edge &edge : edges_) {
    begin(edge.label, edge.target, edge.isCold);
    if (edge.landing) {
      out_.emit(Opcode::Jump, 0, {edge.landing});
    } else {
      jumpTo(edge.target);
    }
  }
  for (const Block target : landings_) {
    begin(std::exchange(blocks_[target.index].landing, {}), target, false);
    jumpTo(target);
  }
  edges_.clear();
  landings_.clear();
}

void BranchSelector::branch(Condition condition, Label taken, Label otherwise) {
  out_.emit(Opcode::Branch, 0, {taken, otherwise}).variant = std::to_underlying(condition);
}

} // namespace lockstep::x64
