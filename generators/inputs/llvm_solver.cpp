#include "generators/inputs/llvm_solver.h"

#include "backend/ir/bits.h"
#include "generators/values/inverses.h"
#include "generators/values/number_pool.h"
#include "generators/values/patterns.h"
#include "oracle/formats/llvm/op_mapping.h"

#include <llvm/IR/IntrinsicInst.h>

namespace lockstep::generators {
namespace {

constexpr unsigned kLongestPath = 24;
/// How much likelier a goal is for deciding something.
constexpr unsigned kWeightOfDecision = 6;

bool fitsPatterns(const llvm::Type *type) {
  return isNumeric(type) && patternTypeOf(type).bits() == type->getScalarSizeInBits();
}

unsigned laneCountOf(const llvm::Value *value) {
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

bool isDecision(const llvm::Value *value) {
  return llvm::isa<llvm::CmpInst, llvm::SwitchInst, llvm::WithOverflowInst>(value);
}

/// One that `.lir` lacks is treated as `freeze` is: it is taken to pass its operand on.
Op opOf(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return (call != nullptr ? oracle::kIntrinsics.fromLlvm(call->getIntrinsicID())
                          : oracle::kOpcodes.fromLlvm(instruction.getOpcode()))
      .value_or(Op::Freeze);
}

Bits bitsIn(const LlvmTrace &trace, llvm::Value *value, unsigned lane) {
  if (auto *constant = llvm::dyn_cast<llvm::Constant>(value)) {
    const llvm::SmallVector<llvm::Constant *> lanes = lanesOf(constant);
    const auto pattern = lanes.empty() ? std::nullopt : patternOf(lanes[lane % lanes.size()]);
    return pattern ? lowBitsOf(*pattern) : 0;
  }
  const auto *found = trace.find(value);
  return found != trace.end() && lane < found->second.size() ? found->second[lane] : 0;
}

Unknown unknownAt(const LlvmTrace &trace, const llvm::Use &operand, unsigned lane) {
  const llvm::User &user = *operand.getUser();
  const unsigned count = user.getNumOperands() - (llvm::isa<llvm::CallInst>(user) ? 1 : 0);
  const unsigned side = operand.getOperandNo();
  return {side, operand->getType()->getScalarSizeInBits(), bitsIn(trace, operand, lane),
          bitsIn(trace, user.getOperand(count == 2 && side < 2 ? 1 - side : count - 1), lane)};
}

Bits edgeFor(Random &random, const LlvmTrace &trace, const llvm::Use &operand, unsigned lane) {
  const auto &goal = *llvm::cast<llvm::Instruction>(operand.getUser());
  const Type type = patternTypeOf(operand->getType());
  const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&goal);
  Bits edge = 0;
  if (choice != nullptr && choice->getNumCases() > 0) {
    const auto each = *(choice->case_begin() + random.below(choice->getNumCases()));
    edge = lowBitsOf(each.getCaseValue()->getValue());
  } else if (isDecision(&goal) || (goal.getNumOperands() > 1 && random.oneIn(2))) {
    edge = edgeOfBinary(random, opOf(goal), unknownAt(trace, operand, lane));
  } else {
    return specialPattern(random, type);
  }
  edge &= ir::lowMask(type.bits());
  if (type.isFloat()) {
    return random.oneIn(2) ? edge : relatedPattern(random, type, edge);
  }
  return (edge + static_cast<Bits>(random.pick({0, 0, 1, -1}))) & ir::lowMask(type.bits());
}

/// For the instructions that only choose among values or lanes: where a lane comes from.
std::pair<const llvm::Value *, Bits> originOf(const LlvmTrace &trace, const llvm::Instruction &move,
                                              unsigned lane) {
  const auto operand = [&](unsigned index) { return move.getOperand(index); };
  if (llvm::isa<llvm::ExtractElementInst>(move)) {
    return {operand(0), bitsIn(trace, operand(1), 0)};
  }
  if (llvm::isa<llvm::InsertElementInst>(move)) {
    const bool isInserted = bitsIn(trace, operand(2), 0) == lane;
    return {operand(isInserted ? 1 : 0), isInserted ? 0 : lane};
  }
  if (const auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&move)) {
    const auto source = static_cast<unsigned>(std::max(shuffle->getMaskValue(lane), 0));
    const unsigned lanes = laneCountOf(operand(0));
    return {operand(source < lanes ? 0 : 1), source % lanes};
  }
  if (llvm::isa<llvm::SelectInst>(move)) {
    const bool isTrue = bitsIn(trace, operand(0), lane % laneCountOf(operand(0))) != 0;
    return {operand(isTrue ? 1 : 2), lane};
  }
  const auto *member = llvm::dyn_cast<llvm::ExtractValueInst>(&move);
  const bool isSum = member != nullptr && llvm::isa<llvm::WithOverflowInst>(operand(0)) &&
                     member->getIndices().front() == 0;
  return {isSum ? operand(0) : nullptr, lane};
}

} // namespace

LlvmSolver::LlvmSolver(std::span<const Slot> slots) : slots_(slots) {
  std::vector<const llvm::Value *> waiting;
  const auto reach = [&](const llvm::Value *value) {
    const bool fits = fitsPatterns(value->getType()) || llvm::isa<llvm::WithOverflowInst>(value);
    if (fits && solvable_.insert(value).second) {
      waiting.push_back(value);
    }
  };
  for (const Slot &slot : slots) {
    reach(slot.parameter);
  }
  while (!waiting.empty()) {
    const llvm::Value *value = waiting.back();
    waiting.pop_back();
    for (const llvm::User *user : value->users()) {
      reach(user);
      const auto *store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (store == nullptr || !llvm::isa<llvm::AllocaInst>(store->getPointerOperand())) {
        continue;
      }
      for (const llvm::User *load : store->getPointerOperand()->users()) {
        if (llvm::isa<llvm::LoadInst>(load) && load->getType() == value->getType()) {
          stored_.try_emplace(load, value);
          reach(load);
        }
      }
    }
  }
}

const llvm::Use *LlvmSolver::pickOperand(Random &random, const llvm::User &user) const {
  llvm::SmallVector<const llvm::Use *> operands;
  for (const llvm::Use &operand : user.operands()) {
    if (solvable_.contains(operand) && fitsPatterns(operand->getType())) {
      operands.push_back(&operand);
    }
  }
  return operands.empty() ? nullptr : random.pick(operands);
}

const llvm::Instruction *LlvmSolver::pickGoal(Random &random, const LlvmTrace &trace,
                                              bool wasCutShort) const {
  std::vector<const llvm::Instruction *> goals;
  const llvm::Instruction *lastDecision = nullptr;
  for (const llvm::Value *value : llvm::make_first_range(trace)) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    const auto isSolvable = [&](const llvm::Value *each) { return solvable_.contains(each); };
    if (instruction == nullptr || llvm::isa<llvm::BranchInst, llvm::ReturnInst>(instruction) ||
        llvm::none_of(instruction->operand_values(), isSolvable)) {
      continue;
    }
    goals.insert(goals.end(), isDecision(value) ? kWeightOfDecision : 1, instruction);
    lastDecision = isDecision(value) ? instruction : lastDecision;
  }
  if (wasCutShort && lastDecision != nullptr && random.oneIn(2)) {
    return lastDecision;
  }
  return goals.empty() ? nullptr : random.pick(goals);
}

std::optional<LlvmSolver::Wish> LlvmSolver::undo(Random &random, const LlvmTrace &trace,
                                                 const Wish &wish) const {
  if (const llvm::Value *stored = stored_.lookup(wish.value)) {
    return Wish{stored, wish.lane, wish.bits};
  }
  const auto &instruction = *llvm::cast<llvm::Instruction>(wish.value);
  if (const auto [origin, lane] = originOf(trace, instruction, wish.lane);
      solvable_.contains(origin)) {
    return Wish{origin, static_cast<unsigned>(lane % laneCountOf(origin)), wish.bits};
  }
  const llvm::Use *operand = pickOperand(random, instruction);
  if (operand == nullptr) {
    return std::nullopt;
  }
  const unsigned lane = wish.lane % laneCountOf(*operand);
  // A truth value cannot be undone by arithmetic, but it flips at the edge.
  if (llvm::isa<llvm::CmpInst>(instruction)) {
    return Wish{*operand, lane, edgeFor(random, trace, *operand, lane)};
  }
  const Unknown x = unknownAt(trace, *operand, lane);
  const Bits bits =
      undoArithmetic(opOf(instruction), x, wish.bits, instruction.getType()->getScalarSizeInBits());
  return Wish{*operand, lane, bits & ir::lowMask(x.width)};
}

bool LlvmSolver::grant(Random &random, const LlvmTrace &trace, Wish wish, Row &row) const {
  for (unsigned left = kLongestPath; left > 0; --left) {
    if (llvm::isa<llvm::Argument>(wish.value)) {
      const auto first = std::ranges::find(slots_, wish.value, &Slot::parameter);
      Scalar &scalar = row[first - slots_.begin() + wish.lane];
      scalar = {numberFrom(wish.bits, scalar.bits.getBitWidth())};
      return true;
    }
    const std::optional<Wish> earlier = undo(random, trace, wish);
    if (!earlier) {
      return false;
    }
    wish = *earlier;
  }
  return false;
}

bool LlvmSolver::aim(Random &random, const LlvmTrace &trace, bool wasCutShort, Row &row) const {
  const llvm::Instruction *goal = pickGoal(random, trace, wasCutShort);
  const llvm::Use *operand = goal != nullptr ? pickOperand(random, *goal) : nullptr;
  if (operand == nullptr) {
    return false;
  }
  bool changed = false;
  for (unsigned lane = 0; lane < laneCountOf(*operand); ++lane) {
    changed |= grant(random, trace, {*operand, lane, edgeFor(random, trace, *operand, lane)}, row);
  }
  return changed;
}

} // namespace lockstep::generators
