#include "backend/x64/select/selector.h"

#include <algorithm>
#include <utility>

// Terminators, and the blocks that give their edges a place for moves.
namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr size_t kFewestTableCases = 4;
/// Entries of a jump table for each case.
constexpr uint64_t kSparsestTable = 4;
constexpr size_t kLongestCompareChain = 3;

} // namespace

void Selector::selectTerminator() {
  const auto targets = body_.targets(current_);
  switch (body_.op(current_)) {
  case Op::Br:
    jumpTo(targets[0]);
    break;
  case Op::CondBr: {
    const Condition condition = testCondition(operand(0));
    const Label taken = edgeTo(targets[0]);
    branch(condition, taken, edgeTo(targets[1]));
    break;
  }
  case Op::Switch:
    selectSwitch();
    break;
  case Op::IndirectBr:
    selectIndirectBranch();
    break;
  case Op::Ret:
    selectReturn();
    break;
  default:
    emit(Opcode::Trap, 0, {});
    break;
  }
  emitEdges();
}

bool Selector::hasPhis(Block block) const { return body_.op(body_.first(block)) == Op::Phi; }

/// Looking through a phi for each of its edges would be quadratic.
void Selector::collectPhiInputs() {
  for (const Block block : order_.blocks) {
    for (Value phi = body_.first(block); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      const auto sources = body_.targets(phi);
      for (size_t index = 0; index < sources.size() && infoOf(phi).uses != 0; ++index) {
        phiInputs_.push_back(
            {{sources[index], block}, phiInputs_.size(), body_.operand(phi, index)});
      }
    }
  }
  std::ranges::sort(phiInputs_);
}

void Selector::jumpTo(Block target) {
  emit(Opcode::Jump, 0, {blocks_[target.index].label});
  if (!hasPhis(target)) {
    return;
  }
  for (const PhiInput &input :
       std::ranges::equal_range(phiInputs_, std::pair(block_, target), {}, &PhiInput::edge)) {
    code_.appendOperand({reg(input.value).index, Role::BlockArgument});
  }
}

/// The label for one edge of a two-way branch.
Label Selector::edgeTo(Block target) {
  const auto targets = body_.targets(current_);
  if (cfg_.predecessors(target).size() == 1 && !hasPhis(target) && targets[0] != targets[1]) {
    return blocks_[target.index].label;
  }
  edges_.push_back({code_.addLabel(), target});
  return edges_.back().label;
}

/// The label for one of the many edges that a switch may have to one block. They pass the block's
/// arguments through one landing.
Label Selector::sharedEdgeTo(Block target) {
  BlockInfo &info = blocks_[target.index];
  if (hasPhis(target) && !info.landing) {
    info.landing = code_.addLabel();
    landings_.push_back(target);
  }
  edges_.push_back({code_.addLabel(), target, info.landing});
  return edges_.back().label;
}

void Selector::emitEdges() {
  // The way out of a loop goes out of line, unless it is the loop's last branch that takes it.
  const auto goesBack = [&](Block target) { return cfg_.rank(target) <= cfg_.rank(block_); };
  const bool endsLoop = std::ranges::any_of(body_.targets(current_), goesBack);
  if (edges_.size() == 2 && goesBack(edges_[1].target)) {
    std::swap(edges_[0], edges_[1]);
  }
  const auto begin = [&](Label label, Block target) {
    const Weight weight = std::min(weightOf(block_), weightOf(target));
    emitLabel(label, weight, (weight < weightOf(block_) && !endsLoop) || weight == kColdWeight);
  };
  for (const Edge &edge : edges_) {
    begin(edge.label, edge.target);
    if (edge.landing) {
      emit(Opcode::Jump, 0, {edge.landing});
    } else {
      jumpTo(edge.target);
    }
  }
  for (const Block target : landings_) {
    begin(std::exchange(blocks_[target.index].landing, {}), target);
    jumpTo(target);
  }
  edges_.clear();
  landings_.clear();
}

void Selector::branch(Condition condition, Label taken, Label otherwise) {
  emit(Opcode::Branch, 0, {taken, otherwise}).variant = std::to_underlying(condition);
}

void Selector::selectSwitch() {
  const auto targets = body_.targets(current_);
  if (targets.size() == 1) {
    return jumpTo(targets[0]);
  }
  cases_.clear();
  for (size_t index = 1; index < targets.size(); ++index) {
    cases_.push_back({static_cast<uint64_t>(body_.bits(operand(index))), targets[index]});
  }
  std::ranges::sort(cases_, {}, &Case::value);
  dispatch(extended(operand(0), false), wordSizeOf(operand(0)), cases_);
}

/// By a table if the cases are dense, by comparisons if they are few, and else by halves.
void Selector::dispatch(VReg key, unsigned size, std::span<const Case> cases) {
  if (cases.size() >= kFewestTableCases &&
      cases.back().value - cases.front().value < cases.size() * kSparsestTable) {
    return dispatchByTable(key, size, cases);
  }
  if (cases.size() > kLongestCompareChain) {
    const size_t half = cases.size() / 2;
    const Label lower = code_.addLabel();
    const Label upper = code_.addLabel();
    emit(Opcode::Compare, size, {key, keyOperand(cases[half].value, size)});
    branch(Condition::Below, lower, upper);
    emitLabel(lower, weightOf(block_));
    dispatch(key, size, cases.first(half));
    emitLabel(upper, weightOf(block_));
    return dispatch(key, size, cases.subspan(half));
  }
  for (const Case &each : cases) {
    const bool isLast = &each == &cases.back();
    const Label next = isLast ? sharedEdgeTo(body_.targets(current_)[0]) : code_.addLabel();
    emit(Opcode::Compare, size, {key, keyOperand(each.value, size)});
    branch(Condition::Equal, sharedEdgeTo(each.target), next);
    if (!isLast) {
      emitLabel(next, weightOf(block_));
    }
  }
}

Argument Selector::keyOperand(uint64_t value, unsigned size) {
  const int64_t asSigned =
      size == kDword ? static_cast<int32_t>(value) : static_cast<int64_t>(value);
  if (std::in_range<int32_t>(asSigned)) {
    return asSigned;
  }
  return integerConstant(value);
}

void Selector::dispatchByTable(VReg key, unsigned size, std::span<const Case> cases) {
  const Block otherwise = body_.targets(current_)[0];
  const uint64_t lowest = cases.front().value;
  const uint64_t count = cases.back().value - lowest + 1;
  VReg index = key;
  // Either instruction also clears the garbage above a 32-bit key.
  if (lowest != 0) {
    index = compute(Opcode::Sub, size, {key, keyOperand(lowest, size)});
  } else if (sizeOf(operand(0)) == kDword) {
    index = compute(Opcode::ZeroExtend, size, {key});
  }
  const Label inRange = code_.addLabel();
  emit(Opcode::Compare, size, {index, keyOperand(count, size)});
  branch(Condition::Below, inRange, sharedEdgeTo(otherwise));
  emitLabel(inRange, weightOf(block_));

  const uint32_t table = reservePool(count * kDword);
  const VReg anchor = addressConstant(at(Base::Pool, table).memory);
  jumpThrough(anchor, indexed(anchor, index, kDword));
  for (uint32_t entry = 0; entry < count; ++entry) {
    const bool isCase = cases.front().value == lowest + entry;
    const Label label = tableEdgeTo(isCase ? cases.front().target : otherwise);
    code_.tableEntries.push_back({table + entry * kDword, table, label});
    cases = cases.subspan(isCase ? 1 : 0);
  }
}

/// Each indirect branch needs its own moves on the way to a block, so the block's address cannot be
/// that of code. It is the address of a word in the pool, and at a fixed distance from that word
/// each branch has the entry that leads to its own edge.
void Selector::selectIndirectBranch() {
  const auto targets = body_.targets(current_);
  uint32_t first = Block::kNone;
  uint32_t last = 0;
  for (const Block target : targets) {
    if (const uint32_t number = blocks_[target.index].addressNumber; number != Block::kNone) {
      first = std::min(first, number);
      last = std::max(last, number);
    }
  }
  first = std::min(first, last);
  const uint32_t table = reservePool((last - first + 1) * kDword);
  const uint32_t distance = table - first * kDword;
  jumpThrough(reg(operand(0)), at(reg(operand(0)), static_cast<int32_t>(distance)));
  for (const Block target : targets) {
    const Label label = tableEdgeTo(target);
    if (const uint32_t number = blocks_[target.index].addressNumber; number != Block::kNone) {
      code_.tableEntries.push_back({distance + number * kDword, number * kDword, label});
    }
  }
}

/// Jumps as far from `anchor` as the table entry says. `tableEdgeTo` then names the successors.
void Selector::jumpThrough(VReg anchor, const MachineAddress &entry) {
  const VReg distance = compute(Opcode::SignExtend, kDword, {entry});
  emit(Opcode::JumpIndirect, kQword, {compute(Opcode::Sum, kQword, {distance, anchor})});
}

Label Selector::tableEdgeTo(Block target) {
  BlockInfo &info = blocks_[target.index];
  const uint32_t jump = code_.instructions.back().firstOperand;
  if (info.tableJump != jump) {
    info.tableJump = jump;
    info.tableEdge = sharedEdgeTo(target);
    code_.appendOperand({info.tableEdge.index, Role::Successor});
  }
  return info.tableEdge;
}

} // namespace lockstep::x64
