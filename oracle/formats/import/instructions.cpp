#include "backend/ir/op_table.h"
#include "backend/ir/try.h"
#include "backend/ir/typing.h"
#include "oracle/formats/import/body_importer.h"
#include "oracle/formats/llvm/op_mapping.h"
#include "oracle/system/linked_release.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Operator.h>

#include <algorithm>
#include <limits>

namespace lockstep::oracle {
namespace {

using llvm::Instruction;

Flags flagIf(bool condition, Flags flag) { return condition ? flag : kNoFlags; }

/// Fast-math flags are dropped: the exact result is among those that they allow.
Flags flagsOf(const Instruction &source) {
  if (llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(source)) {
    return flagIf(source.hasNoUnsignedWrap(), kNuw) | flagIf(source.hasNoSignedWrap(), kNsw);
  }
  if (llvm::isa<llvm::PossiblyExactOperator>(source)) {
    return flagIf(source.isExact(), kExact);
  }
  if (llvm::isa<llvm::PossiblyNonNegInst>(source)) {
    return flagIf(source.hasNonNeg(), kNonNeg);
  }
  if (const auto *bitOr = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&source)) {
    return flagIf(bitOr->isDisjoint(), kDisjoint);
  }
  if (const auto *compare = llvm::dyn_cast<llvm::ICmpInst>(&source)) {
    return flagIf(hasSameSign(*compare), kSameSign);
  }
  if (const auto *pointer = llvm::dyn_cast<llvm::GetElementPtrInst>(&source)) {
    return flagIf(pointer->isInBounds(), kInBounds) | flagIf(pointer->hasNoUnsignedWrap(), kNuw);
  }
  return flagIf(source.isVolatile(), kVolatile);
}

Details detailsOf(const Instruction &source) {
  Details details{.flags = flagsOf(source)};
  if (const auto *compare = llvm::dyn_cast<llvm::CmpInst>(&source)) {
    details.predicate = kPredicates.fromLlvm(compare->getPredicate()).value();
  }
  return details;
}

Ordering orderingOf(llvm::AtomicOrdering ordering) { return kOrderings.fromLlvm(ordering).value(); }

bool isPointerVector(const llvm::Value *value) {
  return value->getType()->isVectorTy() && value->getType()->isPtrOrPtrVectorTy();
}

std::unexpected<Error> unsupportedInstruction(const Instruction &source) {
  return notSupported(fmt::format("the instruction '{}'", source.getOpcodeName()));
}

} // namespace

Result<BodyImporter::Values> BodyImporter::instruction(const Instruction &source) {
  if (const auto *called = llvm::dyn_cast<llvm::CallInst>(&source)) {
    return call(*called);
  }
  if (source.isEHPad() || source.isSpecialTerminator()) {
    return unsupportedInstruction(source);
  }
  const Parts parts = LOCKSTEP_TRY(module_.parts(source.getType()));
  if (llvm::isa<llvm::PHINode>(source)) {
    Values phis;
    for (const Part &part : parts) {
      phis.push_back(builder_.phi(part.type));
    }
    return phis;
  }
  if (const auto number = module_.pinnedNumber(llvm::getLoadStorePointerOperand(&source))) {
    if (llvm::isa<llvm::LoadInst>(source)) {
      return Values{builder_.pinnedLoad(parts[0].type, *number)};
    }
    builder_.pinnedStore(LOCKSTEP_TRY(operand(*source.getOperand(0)))[0], *number);
    return Values{};
  }
  const std::vector<Values> given = LOCKSTEP_TRY(operands(source.operands()));
  switch (source.getOpcode()) {
  case Instruction::Alloca:
    return allocate(llvm::cast<llvm::AllocaInst>(source), given[0][0]);
  case Instruction::Load:
  case Instruction::Store:
    return access(source, given);
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
  case Instruction::Fence:
    return atomic(source, given);
  case Instruction::GetElementPtr:
    return elementPointer(llvm::cast<llvm::GetElementPtrInst>(source), given);
  case Instruction::ExtractValue:
    return member(source, llvm::cast<llvm::ExtractValueInst>(source).getIndices(), given);
  case Instruction::InsertValue:
    return member(source, llvm::cast<llvm::InsertValueInst>(source).getIndices(), given);
  default:
    break;
  }
  if (source.isTerminator()) {
    return terminator(source, given);
  }
  // Between pointers a bitcast is left over from typed pointers.
  if (llvm::isa<llvm::BitCastInst>(source) && source.getType()->isPtrOrPtrVectorTy()) {
    return given[0];
  }
  if (isPointerVector(&source) || llvm::any_of(source.operand_values(), isPointerVector)) {
    return onPointerLanes(source, given);
  }
  return plain(source, given);
}

Result<BodyImporter::Values> BodyImporter::plain(const Instruction &source, Operands operands) {
  if (const auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&source)) {
    llvm::SmallVector<uint8_t> mask;
    for (const int lane : shuffle->getShuffleMask()) {
      mask.push_back(lane < 0 ? kPoisonLane : static_cast<uint8_t>(lane));
    }
    return Values{builder_.shuffle(operands[0][0], operands[1][0], mask)};
  }
  const std::optional<Op> op = kOpcodes.fromLlvm(source.getOpcode());
  if (!op) {
    return unsupportedInstruction(source);
  }
  if (op == Op::VaArg) {
    return Values{
        builder_.vaArg(LOCKSTEP_TRY(ModuleImporter::type(source.getType())), operands[0][0])};
  }
  // Only select and freeze can have several parts. A select's condition serves them all.
  Values results;
  for (const Part &part : LOCKSTEP_TRY(module_.parts(source.getType()))) {
    Values own;
    for (const Values &operand : operands) {
      own.push_back(operand[operand.size() == 1 ? 0 : results.size()]);
    }
    if (op == Op::ExtractElement || op == Op::InsertElement) {
      own.back() = index(own.back());
    }
    results.push_back(builder_.emit(*op, own, detailsOf(source), part.type));
  }
  return results;
}

/// We have no vectors of pointers, so what the vectoriser does with them is done lane by lane.
Result<BodyImporter::Values> BodyImporter::onPointerLanes(const Instruction &source,
                                                          Operands operands) {
  Values results;
  if (const auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&source)) {
    Values both = operands[0];
    both.append(operands[1]);
    for (const int lane : shuffle->getShuffleMask()) {
      results.push_back(lane < 0 ? builder_.poison(kPtr) : both[lane]);
    }
    return results;
  }
  if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(source)) {
    const auto *position =
        llvm::dyn_cast<llvm::ConstantInt>(source.getOperand(operands.size() - 1));
    if (position == nullptr || position->uge(operands[0].size())) {
      return notSupported("a run-time or out-of-range index into a vector of pointers");
    }
    results = operands[0];
    Value &chosen = results[position->getZExtValue()];
    if (llvm::isa<llvm::ExtractElementInst>(source)) {
      return Values{chosen};
    }
    chosen = operands[1][0];
    return results;
  }
  const std::optional<Op> op = kOpcodes.fromLlvm(source.getOpcode());
  if (!op || op == Op::VaArg) {
    return unsupportedInstruction(source);
  }
  const Type element = LOCKSTEP_TRY(ModuleImporter::type(source.getType()->getScalarType()));
  const unsigned lanes = llvm::cast<llvm::FixedVectorType>(source.getType())->getNumElements();
  for (unsigned i = 0; i < lanes; ++i) {
    Values own;
    for (const auto [values, use] : llvm::zip(operands, source.operands())) {
      own.push_back(lane(values, use->getType()->isVectorTy(), i));
    }
    results.push_back(builder_.emit(*op, own, detailsOf(source), element));
  }
  if (element.isPointer()) {
    return results;
  }
  Value vector = builder_.poison(Type::vector(element, lanes));
  for (unsigned i = 0; i < lanes; ++i) {
    vector = builder_.insertElement(vector, results[i], builder_.integer(kI32, i));
  }
  return Values{vector};
}

Result<BodyImporter::Values> BodyImporter::allocate(const llvm::AllocaInst &source, Value count) {
  if (source.getAllocatedType()->isScalableTy()) {
    return notSupported("the type " + spelled(*source.getAllocatedType()));
  }
  const uint64_t size = module_.layout().getTypeAllocSize(source.getAllocatedType());
  const uint64_t alignment = source.getAlign().value();
  const uint64_t limit = source.isStaticAlloca() ? ir::kMaxAlignment : ir::kAllocaAlignment;
  if (alignment > limit) {
    return notSupported(fmt::format("this alloca's alignment, above {},", limit));
  }
  if (source.isStaticAlloca()) {
    const uint64_t total = llvm::SaturatingMultiply(
        size, llvm::cast<llvm::ConstantInt>(source.getArraySize())->getLimitedValue());
    if (total > ir::kMaxSlotSize) {
      return notSupported(fmt::format("an alloca of more than {} bytes", ir::kMaxSlotSize));
    }
    return Values{builder_.slot(static_cast<uint32_t>(total), static_cast<uint16_t>(alignment))};
  }
  Value bytes = builder_.resize(count, kI64, Extension::Zero);
  if (size != 1) {
    bytes = builder_.mul(bytes, builder_.constant(kI64, size));
  }
  return Values{builder_.allocate(bytes)};
}

Result<BodyImporter::Values> BodyImporter::access(const Instruction &source, Operands operands) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&source);
  const auto *store = llvm::dyn_cast<llvm::StoreInst>(&source);
  const llvm::Align alignment = load != nullptr ? load->getAlign() : store->getAlign();
  Details details = detailsOf(source);
  details.ordering = orderingOf(load != nullptr ? load->getOrdering() : store->getOrdering());
  const Parts parts = LOCKSTEP_TRY(module_.parts(source.getAccessType()));
  if (source.isAtomic() && parts.size() != 1) {
    return notSupported("an atomic access to a vector of pointers");
  }
  Values results;
  for (const auto [position, part] : llvm::enumerate(parts)) {
    Value pointer = operands.back()[0];
    if (part.offset != 0) {
      pointer = builder_.ptrAdd(pointer, builder_.constant(kI64, part.offset));
    }
    details.alignment = accessAlignment(llvm::commonAlignment(alignment, part.offset));
    if (load != nullptr) {
      const Op op = source.isAtomic() ? Op::AtomicLoad : Op::Load;
      results.push_back(builder_.emit(op, {pointer}, details, part.type));
    } else {
      const Op op = source.isAtomic() ? Op::AtomicStore : Op::Store;
      builder_.emit(op, {operands[0][position], pointer}, details);
    }
  }
  return results;
}

/// A weak cmpxchg becomes strong, and any syncscope the whole system: both only promise more.
Result<BodyImporter::Values> BodyImporter::atomic(const Instruction &source, Operands operands) {
  Details details = detailsOf(source);
  if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&source)) {
    const std::optional<RmwOp> rmw = kRmwOps.fromLlvm(update->getOperation());
    if (!rmw) {
      return notSupported("atomicrmw " +
                          llvm::AtomicRMWInst::getOperationName(update->getOperation()).str());
    }
    details.rmw = *rmw;
    details.ordering = orderingOf(update->getOrdering());
    details.alignment = accessAlignment(update->getAlign());
    return Values{builder_.emit(Op::AtomicRmw, {operands[0][0], operands[1][0]}, details)};
  }
  if (const auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&source)) {
    details.ordering = orderingOf(exchange->getSuccessOrdering());
    details.failureOrdering = orderingOf(exchange->getFailureOrdering());
    details.alignment = accessAlignment(exchange->getAlign());
    return resultsOf(
        builder_.emit(Op::CmpXchg, {operands[0][0], operands[1][0], operands[2][0]}, details), 2);
  }
  builder_.fence(orderingOf(llvm::cast<llvm::FenceInst>(source).getOrdering()));
  return Values{};
}

/// One `ptradd` for each index. LLVM's flags, too, are promises about each step in turn.
Result<BodyImporter::Values> BodyImporter::elementPointer(const llvm::GetElementPtrInst &source,
                                                          Operands operands) {
  if (source.getSourceElementType()->isScalableTy()) {
    return notSupported("the type " + spelled(*source.getSourceElementType()));
  }
  const Flags flags = flagsOf(source);
  Values pointers = operands[0];
  pointers.resize(LOCKSTEP_TRY(module_.parts(source.getType())).size(), operands[0][0]);
  auto step = llvm::gep_type_begin(source);
  for (size_t i = 1; i < operands.size(); ++i, ++step) {
    const auto *known = llvm::dyn_cast<llvm::Constant>(step.getOperand());
    if (known != nullptr && known->isNullValue() && operands.size() > 2) {
      continue;
    }
    Values offset = operands[i];
    uint64_t scale = 1;
    if (llvm::StructType *record = step.getStructTypeOrNull()) {
      const uint64_t position = module_.layout().getStructLayout(record)->getElementOffset(
          known->getUniqueInteger().getZExtValue());
      offset = {builder_.constant(kI64, position)};
    } else {
      scale = step.getSequentialElementStride(module_.layout());
    }
    if (scale > std::numeric_limits<uint32_t>::max()) {
      return notSupported("an array whose elements take 4 GiB or more");
    }
    for (const auto [position, pointer] : llvm::enumerate(pointers)) {
      const Value own = index(lane(offset, false, position));
      pointer = builder_.ptrAdd(pointer, own, static_cast<uint32_t>(scale), flags);
    }
  }
  return pointers;
}

/// `extractvalue` and `insertvalue` only choose among parts.
Result<BodyImporter::Values>
BodyImporter::member(const Instruction &source, llvm::ArrayRef<unsigned> path, Operands operands) {
  llvm::Type *type = source.getOperand(0)->getType();
  size_t first = 0;
  for (const unsigned position : path) {
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
      first += position * LOCKSTEP_TRY(module_.parts(type)).size();
      continue;
    }
    for (llvm::Type *earlier : type->subtypes().take_front(position)) {
      first += LOCKSTEP_TRY(module_.parts(earlier)).size();
    }
    type = type->getStructElementType(position);
  }
  if (llvm::isa<llvm::ExtractValueInst>(source)) {
    const size_t count = LOCKSTEP_TRY(module_.parts(type)).size();
    return Values(llvm::ArrayRef(operands[0]).slice(first, count));
  }
  Values whole = operands[0];
  std::ranges::copy(operands[1], whole.begin() + first);
  return whole;
}

Result<BodyImporter::Values> BodyImporter::terminator(const Instruction &source,
                                                      Operands operands) {
  const auto successor = [&](unsigned position) { return blocks_[source.getSuccessor(position)]; };
  if (llvm::isa<llvm::ReturnInst>(source)) {
    builder_.emit(Op::Ret, operands.empty() ? Values{} : operands[0]);
  } else if (llvm::isa<llvm::BranchInst>(source) && operands.empty()) {
    builder_.br(successor(0));
  } else if (llvm::isa<llvm::BranchInst>(source)) {
    builder_.condBr(operands[0][0], successor(0), successor(1));
  } else if (const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&source)) {
    std::vector<SwitchCase> cases;
    for (const auto &arm : choice->cases()) {
      cases.push_back(
          {LOCKSTEP_TRY(constant(*arm.getCaseValue()))[0], blocks_[arm.getCaseSuccessor()]});
    }
    builder_.switchOn(operands[0][0], successor(0), cases);
  } else if (const auto *jump = llvm::dyn_cast<llvm::IndirectBrInst>(&source)) {
    indirectBr(*jump, operands[0][0]);
  } else if (llvm::isa<llvm::UnreachableInst>(source)) {
    builder_.unreachable();
  } else {
    return unsupportedInstruction(source);
  }
  return Values{};
}

void BodyImporter::indirectBr(const llvm::IndirectBrInst &source, Value address) {
  std::vector<Block> targets;
  std::vector<SwitchCase> cases;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> seen;
  for (const llvm::BasicBlock *block : source.successors()) {
    targets.push_back(blocks_[block]);
    if (const auto number = module_.labelNumber(*block); number && seen.insert(block).second) {
      cases.push_back({builder_.constant(kI64, *number), targets.back()});
    }
  }
  if (targets.empty()) {
    builder_.unreachable();
  } else if (cases.empty()) {
    builder_.indirectBr(address, targets);
  } else {
    const Block from = builder_.currentBlock();
    const Block nowhere = builder_.createBlock();
    builder_.switchOn(builder_.ptrToInt(address, kI64), nowhere, cases);
    builder_.setBlock(nowhere);
    builder_.unreachable();
    builder_.setBlock(from);
  }
}

} // namespace lockstep::oracle
