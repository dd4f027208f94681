#include "backend/x64/select/branches.h"

#include <algorithm>
#include <utility>

// Branches with many targets.
namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr size_t kFewestTableCases = 4;
/// Entries of a jump table for each case.
constexpr uint64_t kSparsestTable = 4;
constexpr size_t kLongestCompareChain = 3;

} // namespace

void BranchSelector::selectSwitch() {
  const auto targets = out_.body.targets(out_.current);
  if (targets.size() == 1) {
    return jumpTo(targets[0]);
  }
  cases_.clear();
  for (size_t index = 1; index < targets.size(); ++index) {
    cases_.push_back({static_cast<uint64_t>(out_.body.bits(out_.operand(index))), targets[index]});
  }
  std::ranges::sort(cases_, {}, &Case::value);
  dispatch(out_.extended(out_.operand(0), false), out_.wordSizeOf(out_.operand(0)), cases_);
}

/// By a table if the cases are dense, by comparisons if they are few, and else by halves.
void BranchSelector::dispatch(VReg key, unsigned size, std::span<const Case> cases) {
  if (cases.size() >= kFewestTableCases &&
      cases.back().value - cases.front().value < cases.size() * kSparsestTable) {
    return dispatchByTable(key, size, cases);
  }
  if (cases.size() > kLongestCompareChain) {
    const size_t half = cases.size() / 2;
    const codegen::Label lower = out_.code.addLabel();
    const codegen::Label upper = out_.code.addLabel();
    out_.emit(Opcode::Compare, size, {key, keyOperand(cases[half].value, size)});
    branch(Condition::Below, lower, upper);
    out_.emitLabel(lower, weightOf(out_.block));
    dispatch(key, size, cases.first(half));
    out_.emitLabel(upper, weightOf(out_.block));
    return dispatch(key, size, cases.subspan(half));
  }
  for (const Case &each : cases) {
    const bool isLast = &each == &cases.back();
    const codegen::Label next =
        isLast ? sharedEdgeTo(out_.body.targets(out_.current)[0]) : out_.code.addLabel();
    out_.emit(Opcode::Compare, size, {key, keyOperand(each.value, size)});
    branch(Condition::Equal, sharedEdgeTo(each.target), next);
    if (!isLast) {
      out_.emitLabel(next, weightOf(out_.block));
    }
  }
}

Argument BranchSelector::keyOperand(uint64_t value, unsigned size) {
  const int64_t asSigned =
      size == kDword ? static_cast<int32_t>(value) : static_cast<int64_t>(value);
  if (std::in_range<int32_t>(asSigned)) {
    return asSigned;
  }
  return out_.integerConstant(value);
}

void BranchSelector::dispatchByTable(VReg key, unsigned size, std::span<const Case> cases) {
  const Block otherwise = out_.body.targets(out_.current)[0];
  const uint64_t lowest = cases.front().value;
  const uint64_t count = cases.back().value - lowest + 1;
  VReg index = key;
  // Either instruction also clears the garbage above a 32-bit key.
  if (lowest != 0) {
    index = out_.compute(Opcode::Sub, size, {key, keyOperand(lowest, size)});
  } else if (out_.sizeOf(out_.operand(0)) == kDword) {
    index = out_.compute(Opcode::ZeroExtend, size, {key});
  }
  const codegen::Label inRange = out_.code.addLabel();
  out_.emit(Opcode::Compare, size, {index, keyOperand(count, size)});
  branch(Condition::Below, inRange, sharedEdgeTo(otherwise));
  out_.emitLabel(inRange, weightOf(out_.block));

  const uint32_t table = out_.reservePool(count * kDword);
  const VReg anchor = out_.addressConstant(at(Base::Pool, table).memory);
  jumpThrough(anchor, indexed(anchor, index, kDword));
  for (uint32_t entry = 0; entry < count; ++entry) {
    const bool isCase = cases.front().value == lowest + entry;
    const codegen::Label label = tableEdgeTo(isCase ? cases.front().target : otherwise);
    out_.code.tableEntries.push_back({table + entry * kDword, table, label});
    cases = cases.subspan(isCase ? 1 : 0);
  }
}

/// It is that of a word at the start of the pool: see `selectIndirectBranch`.
void BranchSelector::placeBlockAddress(Value address) {
  const uint32_t offset = blockAddresses_ * kDword;
  if (offset == out_.code.pool.size()) {
    out_.reservePool(kDword);
  }
  blocks_[out_.body.immediate(address)].addressNumber = blockAddresses_++;
  out_.infoOf(address).reg = out_.addressConstant(at(Base::Pool, offset).memory);
}

/// Each indirect branch needs its own moves on the way to a block, so the block's address cannot be
/// that of code. It is the address of a word in the pool, and at a fixed distance from that word
/// each branch has the entry that leads to its own edge.
void BranchSelector::selectIndirectBranch() {
  const auto targets = out_.body.targets(out_.current);
  uint32_t first = Block::kNone;
  uint32_t last = 0;
  for (const Block target : targets) {
    if (const uint32_t number = blocks_[target.index].addressNumber; number != Block::kNone) {
      first = std::min(first, number);
      last = std::max(last, number);
    }
  }
  first = std::min(first, last);
  const uint32_t table = out_.reservePool((last - first + 1) * kDword);
  const uint32_t distance = table - first * kDword;
  jumpThrough(out_.reg(out_.operand(0)),
              at(out_.reg(out_.operand(0)), static_cast<int32_t>(distance)));
  for (const Block target : targets) {
    const codegen::Label label = tableEdgeTo(target);
    if (const uint32_t number = blocks_[target.index].addressNumber; number != Block::kNone) {
      out_.code.tableEntries.push_back({distance + number * kDword, number * kDword, label});
    }
  }
}

/// Jumps as far from `anchor` as the table entry says. `tableEdgeTo` then names the successors.
void BranchSelector::jumpThrough(VReg anchor, const MachineAddress &entry) {
  const VReg distance = out_.compute(Opcode::SignExtend, kDword, {entry});
  out_.emit(Opcode::JumpIndirect, kQword, {out_.compute(Opcode::Sum, kQword, {distance, anchor})});
}

codegen::Label BranchSelector::tableEdgeTo(Block target) {
  BlockInfo &info = blocks_[target.index];
  const uint32_t jump = out_.code.instructions.back().firstOperand;
  if (info.tableJump != jump) {
    info.tableJump = jump;
    info.tableEdge = sharedEdgeTo(target);
    out_.code.appendOperand({info.tableEdge.index, Role::Successor});
  }
  return info.tableEdge;
}

} // namespace lockstep::x64
