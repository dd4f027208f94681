#include "oracle/reference/llvm/constants.h"

#include "oracle/reference/llvm/operations.h"
#include "oracle/reference/values/ap_int.h"
#include "oracle/reference/values/lane.h"

#include <llvm/IR/GlobalAlias.h>

namespace lockstep::oracle {
namespace {

bool hasOddWidth(const llvm::Type *type) {
  if (type->isAggregateType()) {
    return llvm::any_of(type->subtypes(), hasOddWidth);
  }
  return type->getPrimitiveSizeInBits().getKnownMinValue() % kBitsPerByte != 0;
}

/// Null if an operand has no such lane to give.
llvm::Constant *laneOfAddress(const llvm::GEPOperator &address, unsigned lane) {
  llvm::SmallVector<llvm::Constant *> operands;
  for (llvm::Value *operand : address.operands()) {
    auto *whole = llvm::cast<llvm::Constant>(operand);
    operands.push_back(whole->getType()->isVectorTy() ? whole->getAggregateElement(lane) : whole);
    if (operands.back() == nullptr) {
      return nullptr;
    }
  }
  if (llvm::any_of(operands, llvm::IsaPred<llvm::PoisonValue>)) {
    return llvm::PoisonValue::get(operands.front()->getType());
  }
  return llvm::ConstantExpr::getGetElementPtr(address.getSourceElementType(), operands.front(),
                                              llvm::ArrayRef(operands).drop_front(),
                                              address.getNoWrapFlags());
}

} // namespace

bool ConstantDecoder::append(const llvm::Constant &constant, llvm::SmallVectorImpl<Lane> &lanes) {
  if (types_.leavesOf(constant.getType()) == nullptr) {
    return false;
  }
  const std::optional<ValueType> type = types_.simple(constant.getType());
  if (const auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
      expression != nullptr && expression->getOpcode() != llvm::Instruction::ShuffleVector) {
    return type && appendExpression(*expression, *type, lanes);
  }
  if (type && !type->isVector()) {
    return appendScalar(constant, *type, lanes);
  }
  if (llvm::isa<llvm::ScalableVectorType>(constant.getType())) {
    const auto *undef = llvm::dyn_cast<llvm::UndefValue>(&constant);
    const llvm::Constant *each =
        undef != nullptr ? undef->getSequentialElement() : constant.getSplatValue();
    return each != nullptr &&
           llvm::all_of(llvm::seq(type->lanes()), [&](unsigned) { return append(*each, lanes); });
  }
  const size_t end = lanes.size() + types_.laneCount(constant.getType());
  for (unsigned index = 0; lanes.size() < end; ++index) {
    const llvm::Constant *member = constant.getAggregateElement(index);
    if (member == nullptr || !append(*member, lanes)) {
      return false;
    }
  }
  return true;
}

bool ConstantDecoder::appendScalar(const llvm::Constant &constant, ValueType type,
                                   llvm::SmallVectorImpl<Lane> &lanes) {
  if (const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(&constant)) {
    return append(*alias->getAliasee(), lanes);
  }
  if (const auto *equivalent = llvm::dyn_cast<llvm::DSOLocalEquivalent>(&constant)) {
    return append(*equivalent->getGlobalValue(), lanes);
  }
  const auto *label = llvm::dyn_cast<llvm::BlockAddress>(&constant);
  const llvm::Value *symbol = &constant;
  if (const uint32_t object = objects_.lookup(label != nullptr ? label->getBasicBlock() : symbol)) {
    lanes.push_back(memory_.pointerTo(object));
    return true;
  }
  lanes.append(type.limbs(), Lane{});
  Lane *limbs = lanes.end() - type.limbs();
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    splitIntoLimbs(integer->getValue(), limbs);
  } else if (const auto *number = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    splitIntoLimbs(number->getValueAPF().bitcastToAPInt(), limbs);
  } else if (llvm::isa<llvm::UndefValue>(constant)) {
    for (unsigned limb = 0; limb < type.limbs(); ++limb) {
      limbs[limb] = llvm::isa<llvm::PoisonValue>(constant)
                        ? poisonLane(Doubt::PoisonConstant)
                        : unspecifiedLane(type.piece(limb).bits(), Doubt::UndefConstant);
    }
  } else {
    return llvm::isa<llvm::ConstantPointerNull>(constant);
  }
  return true;
}

bool ConstantDecoder::appendAddress(const llvm::GEPOperator &address,
                                    llvm::SmallVectorImpl<Lane> &lanes) {
  if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(address.getType())) {
    return !address.getInRange() &&
           llvm::all_of(llvm::seq(vector->getNumElements()), [&](unsigned lane) {
             const llvm::Constant *one = laneOfAddress(address, lane);
             return one != nullptr && append(*one, lanes);
           });
  }
  llvm::APInt offset(types_.index().bits(), 0);
  if (address.getType()->isVectorTy() || address.getInRange() ||
      !address.accumulateConstantOffset(types_.layout(), offset) ||
      !append(*llvm::cast<llvm::Constant>(address.getPointerOperand()), lanes)) {
    return false;
  }
  const Computation adding{.op = Operation::PtrAdd,
                           .flags = flagsOf(address),
                           .immediate = 1,
                           .result = types_.pointer(),
                           .operands = {types_.pointer(), types_.index()}};
  const Lane base = lanes.back();
  Lane &sum = lanes.back();
  sum = computeLane(adding, {base, exactLane(toBits(offset))}).first;
  if (address.isInBounds() && sum.object != 0 && !offset.isZero() &&
      !(memory_.isInBounds(base) && memory_.isInBounds(sum))) {
    sum = poisonLane(Doubt::OutOfBounds);
  }
  return true;
}

bool ConstantDecoder::appendExpression(const llvm::ConstantExpr &expression, ValueType type,
                                       llvm::SmallVectorImpl<Lane> &lanes) {
  if (const auto *address = llvm::dyn_cast<llvm::GEPOperator>(&expression)) {
    return appendAddress(*address, lanes);
  }
  const std::optional<Operation> op = operationOfOpcode(expression.getOpcode());
  if (!op) {
    return false;
  }
  Computation computation{.op = *op,
                          .flags = flagsOf(expression),
                          .bigEndian = memory_.model().bigEndian,
                          .result = type};
  std::array<llvm::SmallVector<Lane, 1>, kMaxComputationOperands> inputs;
  OperandLanes operands{};
  for (unsigned index = 0; index < expression.getNumOperands(); ++index) {
    if (!append(*expression.getOperand(index), inputs[index])) {
      return false;
    }
    computation.operands[index] = *types_.simple(expression.getOperand(index)->getType());
    operands[index] = inputs[index].data();
  }
  lanes.append(type.size(), Lane{});
  Lane *result = lanes.end() - type.size();
  return (memory_.choices() == Choices::Made
              ? Chooser().compute(computation, operands, result, nullptr)
              : compute(computation, operands, result, nullptr))
      .has_value();
}

bool ConstantDecoder::write(const llvm::Constant &constant, Cell *cells, Memory &memory) {
  llvm::Type *type = constant.getType();
  if (constant.isNullValue() && !hasOddWidth(type)) {
    return true;
  }
  if (const auto *text = llvm::dyn_cast<llvm::ConstantDataArray>(&constant);
      text != nullptr && text->isString()) {
    std::ranges::transform(text->getRawDataValues().bytes(), cells, Cell::exact);
    return true;
  }
  if (type->isAggregateType()) {
    auto *record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned index = 0; const auto *member = constant.getAggregateElement(index); ++index) {
      const uint64_t offset = record != nullptr ? types_.offsetOf(record, index)
                                                : index * types_.allocSize(member->getType());
      if (!write(*member, cells + offset, memory)) {
        return false;
      }
    }
    return true;
  }
  llvm::SmallVector<Lane, 1> lanes;
  if (!append(constant, lanes)) {
    return false;
  }
  const ValueType stored = *types_.simple(type);
  memory.store(cells, stored, lanes.data());
  // An object file has zeros where a store leaves padding.
  for (Cell &cell : std::span(cells, hasOddWidth(type) ? stored.storeSize() : 0)) {
    cell = cell.doubt() == Doubt::Padding ? Cell::exact(cell.bits()) : cell;
  }
  markAsStored(cells, stored);
  return true;
}

} // namespace lockstep::oracle
