#include "backend/ir/typing.h"
#include "oracle/formats/llvm/body_translator.h"
#include "oracle/formats/llvm/op_mapping.h"
#include "oracle/system/linked_release.h"

#include <numeric>

namespace lockstep::oracle {

using ir::Shape;

llvm::Value *BodyTranslator::emit(Value instruction, Operands operands) {
  const Op op = body_.op(instruction);
  const Details &details = body_.details(instruction);
  if (const auto id = kIntrinsics.toLlvm(op)) {
    return intrinsic(instruction, *id, operands);
  }
  switch (ir::shapeOf(op)) {
  case Shape::IntBinary:
  case Shape::FloatBinary:
    return binary(op, details, operands[0], operands[1]);
  case Shape::FloatUnary:
    return builder_.CreateUnOp(llvm::Instruction::UnaryOps(kOpcodes.toLlvm(op).value()),
                               operands[0]);
  case Shape::IntCompare:
  case Shape::FloatCompare:
    return compare(details, operands[0], operands[1]);
  case Shape::Select:
    return builder_.CreateSelect(operands[0], operands[1], operands[2]);
  case Shape::Identity:
  case Shape::Bind:
    return op == Op::Freeze ? builder_.CreateFreeze(operands[0]) : operands[0];
  case Shape::IntNarrow:
  case Shape::IntWiden:
  case Shape::FloatNarrow:
  case Shape::FloatWiden:
  case Shape::FloatToInt:
  case Shape::IntToFloat:
  case Shape::Bitcast:
  case Shape::PtrToInt:
  case Shape::IntToPtr:
    return cast(instruction, operands[0]);
  case Shape::Splat:
    return builder_.CreateVectorSplat(body_.type(instruction).lanes(), operands[0]);
  case Shape::ExtractElement:
    return builder_.CreateExtractElement(operands[0], operands[1]);
  case Shape::InsertElement:
    return builder_.CreateInsertElement(operands[0], operands[1], operands[2]);
  case Shape::Shuffle:
    return shuffle(instruction, operands);
  case Shape::Slot:
    return slot(details.immediate, llvm::Align(details.alignment));
  case Shape::Alloca:
    return allocate(instruction, operands[0]);
  case Shape::PointerEffect: // All but `alloca.free` are intrinsics.
    return builder_.CreateStackRestore(stackBefore_[body_.operand(instruction, 0).index]);
  case Shape::PtrAdd:
    return ptrAdd(details, operands);
  case Shape::Load:
  case Shape::AtomicLoad:
    return load(instruction, operands[0]);
  case Shape::Store:
  case Shape::AtomicStore:
    return store(details, operands[0], operands[1]);
  case Shape::StoreTrunc:
    return store(details, narrow(operands[0], details.memoryType), operands[1]);
  case Shape::AtomicRmw:
  case Shape::CmpXchg:
    return update(details, operands);
  case Shape::Fence:
    return builder_.CreateFence(kOrderings.toLlvm(details.ordering).value());
  case Shape::Call:
    return call(details, operands);
  case Shape::VaArg:
    return builder_.CreateVAArg(operands[0], typeOf(instruction));
  case Shape::Guard:
    return guard(instruction, operands[0]);
  case Shape::ExitCall:
    return exitCall(instruction, 0);
  case Shape::PinnedLoad:
    return builder_.CreateAlignedLoad(typeOf(instruction),
                                      module_.pinnedRegister(details.immediate), kWordAlignment);
  case Shape::PinnedStore:
    return builder_.CreateAlignedStore(operands[0], module_.pinnedRegister(details.immediate),
                                       kWordAlignment);
  case Shape::Phi:
    return phi(instruction);
  case Shape::Br:
    return builder_.CreateBr(target(instruction, 0));
  case Shape::CondBr:
    return builder_.CreateCondBr(operands[0], target(instruction, 0), target(instruction, 1));
  case Shape::Switch:
    return switchOn(instruction, operands);
  case Shape::IndirectBr:
    return indirectBr(instruction, operands[0]);
  case Shape::Ret:
    return ret(operands);
  case Shape::Unreachable:
    return builder_.CreateUnreachable();
  // These have only intrinsics, or no instruction that a valid module holds.
  case Shape::IntUnary:
  case Shape::ByteSwap:
  case Shape::IntTernary:
  case Shape::Overflow:
  case Shape::FloatTernary:
  case Shape::Ldexp:
  case Shape::Frexp:
  case Shape::IntReduce:
  case Shape::FloatReduce:
  case Shape::OrderedReduce:
  case Shape::StackSave:
  case Shape::MemCopy:
  case Shape::MemSet:
  case Shape::VaCopy:
  case Shape::Leaf:
  case Shape::CmpXchgPair:
    break;
  }
  llvm::report_fatal_error(llvm::Twine("no translation for ") + ir::nameOf(op));
}

llvm::Value *BodyTranslator::intrinsic(Value instruction, llvm::Intrinsic::ID id,
                                       Operands operands) {
  const ir::OpInfo &info = ir::info(body_.op(instruction));
  const Details &details = body_.details(instruction);
  llvm::SmallVector<llvm::Value *> arguments(operands);
  if (info.allowedFlags != kNoFlags) {
    arguments.push_back(builder_.getInt1(details.flags != kNoFlags));
  }
  if (kLifetimeHasSize && (info.op == Op::LifetimeStart || info.op == Op::LifetimeEnd)) {
    constexpr uint64_t kWholeObject = ~uint64_t{0};
    arguments.insert(arguments.begin(), builder_.getInt64(kWholeObject));
  }
  // Only this way of making a call asks the folder.
  if (arguments.size() == 2 && info.isComputation() && info.shape != Shape::Ldexp &&
      info.shape != Shape::OrderedReduce) {
    return builder_.CreateBinaryIntrinsic(id, arguments[0], arguments[1]);
  }
  const ir::ResultTypes types = body_.resultTypes(instruction);
  llvm::CallInst *result =
      builder_.CreateIntrinsic(module_.resultType(types.first, types.second), id, arguments);
  for (unsigned i = 0; details.alignment != 0 && operands[i]->getType()->isPointerTy(); ++i) {
    result->addParamAttr(
        i, llvm::Attribute::getWithAlignment(result->getContext(), llvm::Align(details.alignment)));
  }
  stackSaved_ |= info.op == Op::StackSave;
  return result;
}

llvm::Value *BodyTranslator::binary(Op op, const Details &details, llvm::Value *x, llvm::Value *y) {
  const bool nuw = details.has(kNuw);
  const bool nsw = details.has(kNsw);
  const bool exact = details.has(kExact);
  switch (op) {
  case Op::Add:
    return builder_.CreateAdd(x, y, "", nuw, nsw);
  case Op::Sub:
    return builder_.CreateSub(x, y, "", nuw, nsw);
  case Op::Mul:
    return builder_.CreateMul(x, y, "", nuw, nsw);
  case Op::Shl:
    return builder_.CreateShl(x, y, "", nuw, nsw);
  case Op::UDiv:
    return builder_.CreateUDiv(x, y, "", exact);
  case Op::SDiv:
    return builder_.CreateSDiv(x, y, "", exact);
  case Op::LShr:
    return builder_.CreateLShr(x, y, "", exact);
  case Op::AShr:
    return builder_.CreateAShr(x, y, "", exact);
  case Op::Or: {
    const llvm::Value *before = lastInstruction();
    llvm::Value *result = builder_.CreateOr(x, y);
    if (details.has(kDisjoint) && lastInstruction() != before) {
      llvm::cast<llvm::PossiblyDisjointInst>(result)->setIsDisjoint(true);
    }
    return result;
  }
  default:
    return builder_.CreateBinOp(llvm::Instruction::BinaryOps(kOpcodes.toLlvm(op).value()), x, y);
  }
}

llvm::Value *BodyTranslator::compare(const Details &details, llvm::Value *x, llvm::Value *y) {
  const llvm::Value *before = lastInstruction();
  llvm::Value *result = builder_.CreateCmp(kPredicates.toLlvm(details.predicate).value(), x, y);
  // A folder may answer with an earlier comparison, which has made no such promise.
  if (details.has(kSameSign) && lastInstruction() != before) {
    setSameSign(*llvm::cast<llvm::ICmpInst>(result));
  }
  return result;
}

llvm::Value *BodyTranslator::cast(Value instruction, llvm::Value *x) {
  const Op op = body_.op(instruction);
  const Details &details = body_.details(instruction);
  llvm::Type *to = typeOf(instruction);
  switch (op) {
  case Op::Trunc:
    return builder_.CreateTrunc(x, to, "", details.has(kNuw), details.has(kNsw));
  case Op::ZExt:
    return builder_.CreateZExt(x, to, "", details.has(kNonNeg));
  case Op::UIToFP:
    return builder_.CreateUIToFP(x, to, "", details.has(kNonNeg));
  case Op::Bitcast:
    // To its own type, it hides a constant from the code generator. A builder would leave it out.
    return x->getType() == to && llvm::isa<llvm::Constant>(x)
               ? builder_.Insert(llvm::CastInst::Create(llvm::Instruction::BitCast, x, to))
               : builder_.CreateBitCast(x, to);
  default:
    return builder_.CreateCast(llvm::Instruction::CastOps(kOpcodes.toLlvm(op).value()), x, to);
  }
}

llvm::Value *BodyTranslator::shuffle(Value instruction, Operands operands) {
  llvm::SmallVector<int> mask;
  for (const Bits lane : body_.lanes(body_.operand(instruction, 2))) {
    mask.push_back(lane == kPoisonLane ? llvm::PoisonMaskElem : static_cast<int>(lane));
  }
  return builder_.CreateShuffleVector(operands[0], operands[1], mask);
}

/// It lasts for the whole call only if it stands in LLVM's entry block, ahead of any `stacksave`.
llvm::Value *BodyTranslator::slot(uint64_t size, llvm::Align alignment) {
  const llvm::IRBuilderBase::InsertPointGuard restore(builder_);
  llvm::BasicBlock &entry = function_.getEntryBlock();
  if (stackSaved_ || builder_.GetInsertBlock() != &entry) {
    builder_.SetInsertPoint(&entry, entry.begin());
  }
  llvm::AllocaInst *result = builder_.CreateAlloca(module_.bytes(size));
  result->setAlignment(alignment);
  return result;
}

llvm::Value *BodyTranslator::allocate(Value instruction, llvm::Value *size) {
  if (const auto freed = stackBefore_.find(instruction.index); freed != stackBefore_.end()) {
    freed->second = builder_.CreateStackSave();
    stackSaved_ = true;
  }
  llvm::AllocaInst *result = builder_.CreateAlloca(builder_.getInt8Ty(), size);
  result->setAlignment(llvm::Align(ir::kAllocaAlignment));
  return result;
}

llvm::Value *BodyTranslator::ptrAdd(const Details &details, Operands operands) {
  llvm::GEPNoWrapFlags flags;
  if (details.has(kInBounds)) {
    flags |= llvm::GEPNoWrapFlags::inBounds();
  }
  if (details.has(kNuw)) {
    flags |= llvm::GEPNoWrapFlags::noUnsignedWrap();
  }
  return builder_.CreateGEP(module_.bytes(details.immediate), operands[0], operands[1], "", flags);
}

llvm::Value *BodyTranslator::load(Value instruction, llvm::Value *pointer) {
  const Details &details = body_.details(instruction);
  llvm::LoadInst *result = builder_.CreateAlignedLoad(
      typeOf(instruction), pointer, llvm::Align(details.alignment), details.has(kVolatile));
  result->setOrdering(kOrderings.toLlvm(details.ordering).value());
  return result;
}

llvm::Value *BodyTranslator::store(const Details &details, llvm::Value *x, llvm::Value *pointer) {
  llvm::StoreInst *result = builder_.CreateAlignedStore(x, pointer, llvm::Align(details.alignment),
                                                        details.has(kVolatile));
  result->setOrdering(kOrderings.toLlvm(details.ordering).value());
  return result;
}

llvm::Value *BodyTranslator::narrow(llvm::Value *x, Type memoryType) {
  if (!x->getType()->isVectorTy()) {
    return builder_.CreateTrunc(x, module_.type(memoryType));
  }
  llvm::SmallVector<int> firstLanes(memoryType.lanes());
  std::iota(firstLanes.begin(), firstLanes.end(), 0);
  return builder_.CreateShuffleVector(x, firstLanes);
}

llvm::Value *BodyTranslator::update(const Details &details, Operands operands) {
  const llvm::Align alignment(details.alignment);
  const llvm::AtomicOrdering ordering = kOrderings.toLlvm(details.ordering).value();
  if (const auto rmw = kRmwOps.toLlvm(details.rmw)) {
    auto *result = builder_.CreateAtomicRMW(*rmw, operands[0], operands[1], alignment, ordering);
    result->setVolatile(details.has(kVolatile));
    return result;
  }
  auto *result =
      builder_.CreateAtomicCmpXchg(operands[0], operands[1], operands[2], alignment, ordering,
                                   kOrderings.toLlvm(details.failureOrdering).value());
  result->setVolatile(details.has(kVolatile));
  return result;
}

} // namespace lockstep::oracle
