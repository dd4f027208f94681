// The instructions that allocate or access memory.

#include "backend/ir/try.h"
#include "oracle/reference/llvm/function_decoder.h"
#include "oracle/reference/llvm/operations.h"
#include "oracle/reference/llvm/promises.h"
#include "oracle/reference/values/lane.h"

#include <llvm/IR/IntrinsicInst.h>

namespace lockstep::oracle {
namespace {

/// More than any limit allows, and too little to overflow.
constexpr uint64_t kTooManyElements = uint64_t{1} << 31U;

llvm::AtomicOrdering strongestOrdering(const llvm::Instruction &instruction) {
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return load->getOrdering();
  }
  if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return store->getOrdering();
  }
  if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return update->getOrdering();
  }
  if (const auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    return exchange->getMergedOrdering();
  }
  const auto *fence = llvm::dyn_cast<llvm::FenceInst>(&instruction);
  return fence != nullptr ? fence->getOrdering() : llvm::AtomicOrdering::NotAtomic;
}

bool staysInThread(const llvm::Instruction &instruction) {
  return llvm::getAtomicSyncScopeID(&instruction) == llvm::SyncScope::SingleThread;
}

/// Null unless the value is a constant expression with that opcode.
const llvm::Value *operandIn(const llvm::Value *value, unsigned opcode, unsigned index) {
  const auto *expression = llvm::dyn_cast_or_null<llvm::ConstantExpr>(value);
  return expression != nullptr && expression->getOpcode() == opcode ? expression->getOperand(index)
                                                                    : nullptr;
}

bool startsLifetime(const llvm::User *user) {
  const auto *marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
  return marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
}

} // namespace

FunctionDecoder::Decoded<Use> FunctionDecoder::useOf(const llvm::Instruction &instruction) {
  Use use{.isVolatile = instruction.isVolatile(),
          .isAtomic = instruction.isAtomic(),
          .synchronises = llvm::isStrongerThanMonotonic(strongestOrdering(instruction)) &&
                          !staysInThread(instruction),
          .isInvariant = instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load)};
  if (const llvm::MDNode *tag = instruction.getMetadata(llvm::LLVMContext::MD_tbaa)) {
    const std::optional<uint16_t> number = context_.tags.numberOf(*tag);
    if (!number) {
      return std::unexpected("this form of !tbaa");
    }
    use.typeTag = *number;
    use.isInvariant |= TypeTags::isImmutable(*tag);
  }
  return use;
}

FunctionDecoder::Decoded<> FunctionDecoder::decodeAlloca(const llvm::AllocaInst &alloca) {
  const Operand count = operandOf(*alloca.getArraySize());
  if (alloca.isUsedWithInAlloca() || alloca.isSwiftError() || count.type.bits() > kPointerBits) {
    return std::unexpected("this kind of alloca");
  }
  const uint64_t each = std::min(types_.allocSize(alloca.getAllocatedType()), kTooManyElements);
  Operands size;
  if (!alloca.isStaticAlloca()) {
    const Operand limited =
        out_.apply(Operation::UMin, {out_.resize(count, kPointerBits, /*isSigned=*/false),
                                     out_.number(kI64, kTooManyElements)});
    size.push_back(out_.apply(Operation::Mul, {limited, out_.number(kI64, each)}));
  }
  Instruction &instruction = out_.access(size.empty() ? Operation::Slot : Operation::Alloca,
                                         types_.pointer(), size, alloca.getAlign().value(), {});
  if (size.empty()) {
    instruction.computation.immediate =
        each *
        llvm::cast<llvm::ConstantInt>(alloca.getArraySize())->getLimitedValue(kTooManyElements);
  }
  instruction.startsDead = llvm::any_of(alloca.users(), startsLifetime);
  return instruction.result;
}

FunctionDecoder::Decoded<> FunctionDecoder::decodeAccess(const llvm::Instruction &instruction) {
  const Use use = LOCKSTEP_TRY(useOf(instruction));
  const bool isWatched = watches_.beginAccess(instruction);
  const uint32_t first = out_.position();
  Place result = 0;
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    result = decodeLoad(*load, use);
  } else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    decodeStore(*store, use);
  } else if (llvm::isa<llvm::FenceInst>(instruction)) {
    out_.access(Operation::Fence, {}, {}, 1, use);
  } else {
    result = LOCKSTEP_TRY(decodeUpdate(instruction, use));
  }
  if (use.isAtomic) {
    Instruction &atomic = out_.routine().instructions[first];
    const auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
    atomic.ordering = orderingOf(exchange != nullptr ? exchange->getSuccessOrdering()
                                                     : strongestOrdering(instruction));
    if (staysInThread(instruction)) {
      atomic.ordering = atomic.failureOrdering = Ordering::None;
    }
  }
  if (isWatched) {
    watches_.end({});
  }
  ValuePromise promise;
  addPromises(promise, instruction);
  return checked(result, instruction.getType(), promise);
}

Place FunctionDecoder::decodeLoad(const llvm::LoadInst &load, Use use) {
  const Operand pointer = operandOf(*load.getPointerOperand());
  const Leaf *leaf = types_.leavesOf(load.getType())->data();
  return mapLeaves(0, load.getType(), [&](Operand part) {
    const uint64_t offset = leaf++->offset;
    const Instruction &added = out_.access(use.isAtomic ? Operation::AtomicLoad : Operation::Load,
                                           part.type, {out_.offset(pointer, offset)},
                                           commonAlignment(load.getAlign(), offset).value(), use);
    return Operand{added.result, part.type};
  });
}

void FunctionDecoder::decodeStore(const llvm::StoreInst &store, Use use) {
  const Operand pointer = operandOf(*store.getPointerOperand());
  llvm::Type *type = store.getValueOperand()->getType();
  if (type->isAggregateType()) {
    const Operand padding = out_.constant(kI8, unspecifiedLane(kBitsPerByte, Doubt::Padding));
    out_.access(Operation::MemSet, {},
                {pointer, padding, out_.number(kI64, types_.allocSize(type))}, 1, use);
  }
  for (const auto &[part, leaf] :
       llvm::zip(leavesOf(*store.getValueOperand()), *types_.leavesOf(type))) {
    out_.access(use.isAtomic ? Operation::AtomicStore : Operation::Store, {},
                {part, out_.offset(pointer, leaf.offset)},
                commonAlignment(store.getAlign(), leaf.offset).value(), use);
  }
}

FunctionDecoder::Decoded<> FunctionDecoder::decodeUpdate(const llvm::Instruction &instruction,
                                                         Use use) {
  Operands operands;
  for (const llvm::Value *operand : instruction.operand_values()) {
    operands.push_back(operandOf(*operand));
  }
  const ValueType type = operands[1].type;
  if (type.isWide()) {
    return std::unexpected("an atomic update of more than 128 bits");
  }
  if (const auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    Instruction &added =
        out_.access(Operation::CmpXchg, type, operands, exchange->getAlign().value(), use);
    added.failureOrdering = orderingOf(exchange->getFailureOrdering());
    added.isWeak = exchange->isWeak();
    return added.result;
  }
  const auto &update = llvm::cast<llvm::AtomicRMWInst>(instruction);
  const std::optional<Operation> op = updateOf(update.getOperation());
  if (!op) {
    return std::unexpected("atomicrmw " + update.getOperationName(update.getOperation()).str());
  }
  Instruction &added =
      out_.access(Operation::AtomicRmw, type, operands, update.getAlign().value(), use);
  added.update = *op;
  return added.result;
}

/// The table holds distances from itself, which only a linker knows. Where they lead is known.
FunctionDecoder::Decoded<> FunctionDecoder::decodeRelativeLoad(const llvm::CallBase &call,
                                                               Operand offset) {
  const auto *table = llvm::dyn_cast<llvm::GlobalVariable>(call.getArgOperand(0));
  const auto *entries = table != nullptr && table->isConstant() && table->hasInitializer()
                            ? llvm::dyn_cast<llvm::ConstantArray>(table->getInitializer())
                            : nullptr;
  if (entries == nullptr || entries->getNumOperands() > UINT16_MAX) {
    return std::unexpected("llvm.load.relative of anything but a constant array");
  }
  Operands targets;
  for (const llvm::Value *entry : entries->operand_values()) {
    const llvm::Value *distance = operandIn(entry, llvm::Instruction::Trunc, 0);
    const auto side = [&](unsigned index) {
      return operandIn(operandIn(distance, llvm::Instruction::Sub, index),
                       llvm::Instruction::PtrToInt, 0);
    };
    const llvm::Value *target = side(0);
    if (target == nullptr || side(1) != table) {
      return std::unexpected("this kind of entry for llvm.load.relative");
    }
    targets.push_back({LOCKSTEP_TRY(placeOf(*target)), types_.pointer()});
  }
  const Operand all = out_.assemble(types_.pointer().withLanes(targets.size()), targets);
  const Operand index = out_.emit({.op = Operation::UDiv, .flags = kExact, .result = offset.type},
                                  {offset, out_.number(offset.type, kI32.storeSize())});
  const Operand found =
      out_.emit({.op = Operation::ExtractElement, .result = types_.pointer()}, {all, index});
  return out_.check(found, {.noUndef = true}).place;
}

/// `!tbaa.struct` lists an offset, a size and a tag for each member that a copy moves.
FunctionDecoder::Decoded<void> FunctionDecoder::touchMembers(const llvm::CallBase &call) {
  const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  const llvm::MDNode *members = call.getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  const auto *length =
      copy != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(copy->getLength()) : nullptr;
  constexpr unsigned kFields = 3;
  for (unsigned first = 0;
       members != nullptr && length != nullptr && first + kFields <= members->getNumOperands();
       first += kFields) {
    const auto *offset =
        llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(members->getOperand(first));
    const auto *size =
        llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(members->getOperand(first + 1));
    const auto *tag = llvm::dyn_cast_or_null<llvm::MDNode>(members->getOperand(first + 2));
    const std::optional<uint16_t> number =
        tag != nullptr ? context_.tags.numberOf(*tag) : std::nullopt;
    if (offset == nullptr || size == nullptr || !number) {
      return std::unexpected("this form of !tbaa.struct");
    }
    if (offset->getZExtValue() + size->getZExtValue() > length->getZExtValue()) {
      break;
    }
    for (const bool writes : {false, true}) {
      const Operand start = operandOf(*(writes ? copy->getRawDest() : copy->getRawSource()));
      const Operands operands{out_.offset(start, offset->getZExtValue()),
                              out_.number(kI1, writes ? 1 : 0)};
      out_.access(Operation::Touch, {}, operands, 1, {.typeTag = *number}).computation.immediate =
          size->getZExtValue();
    }
  }
  return {};
}

} // namespace lockstep::oracle
