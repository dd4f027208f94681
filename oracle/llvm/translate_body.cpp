#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/typing.h"
#include "oracle/llvm/module_translator.h"
#include "oracle/llvm/op_mapping.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>

#include <numeric>
#include <utility>
#include <vector>

namespace lockstep::oracle {
namespace {

using ir::Shape;
using Operands = llvm::ArrayRef<llvm::Value *>;

constexpr llvm::Align kWordAlignment = llvm::Align::Constant<sizeof(uint64_t)>();

/// LLVM numbers the values that have no name, so a name must not look like a number.
llvm::StringRef usableName(std::string_view name) {
  return !name.empty() && llvm::isDigit(name.front()) ? "" : name;
}

class BodyTranslator {
public:
  BodyTranslator(ModuleTranslator &module, FunctionId id, llvm::IRBuilderBase &builder,
                 LlvmFolder folder)
      : module_(module), body_(module.source().body(id)), function_(*module.function(id)),
        builder_(builder), hidePhis_(folder == LlvmFolder::Simplify), values_(body_.valueCount()),
        used_(body_.valueCount()), starts_(body_.blockCount()), ends_(body_.blockCount()) {}

  void run();

private:
  void prepare();
  void translate(Value instruction);
  void define(Value value, llvm::Value *result);
  void fillPhis();
  llvm::Value *operand(Value value);
  llvm::Value *leaf(Value value);
  llvm::BasicBlock *target(Value instruction, size_t index) const {
    return starts_[body_.targets(instruction)[index].index];
  }
  llvm::Type *typeOf(Value value) const { return module_.type(body_.type(value)); }
  llvm::Value *lastInstruction() const {
    return builder_.GetInsertBlock()->empty() ? nullptr : &builder_.GetInsertBlock()->back();
  }

  llvm::Value *emit(Value instruction, Operands operands);
  llvm::Value *intrinsic(Value instruction, llvm::Intrinsic::ID id, Operands operands);
  llvm::Value *binary(Op op, const Details &details, llvm::Value *x, llvm::Value *y);
  llvm::Value *compare(const Details &details, llvm::Value *x, llvm::Value *y);
  llvm::Value *cast(Value instruction, llvm::Value *x);
  llvm::Value *shuffle(Value instruction, Operands operands);
  llvm::Value *slot(uint64_t size, llvm::Align alignment);
  llvm::Value *allocate(Value instruction, llvm::Value *size);
  llvm::Value *ptrAdd(const Details &details, Operands operands);
  llvm::Value *load(Value instruction, llvm::Value *pointer);
  llvm::Value *store(const Details &details, llvm::Value *x, llvm::Value *pointer);
  llvm::Value *narrow(llvm::Value *x, Type memoryType);
  llvm::Value *update(const Details &details, Operands operands);
  llvm::Value *call(const Details &details, Operands operands);
  llvm::Value *exitCall(Value instruction, size_t handlerPosition);
  llvm::Value *guard(Value instruction, llvm::Value *condition);
  llvm::Value *phi(Value instruction);
  llvm::Value *switchOn(Value instruction, Operands operands);
  llvm::Value *indirectBr(Value instruction, llvm::Value *address);
  llvm::Value *ret(Operands results);

  ModuleTranslator &module_;
  const ir::Body &body_;
  llvm::Function &function_;
  llvm::IRBuilderBase &builder_;
  const bool hidePhis_;
  std::vector<llvm::Value *> values_;
  std::vector<bool> used_;
  /// A guard splits its block, so that a block may end in another than it starts in.
  std::vector<llvm::BasicBlock *> starts_;
  std::vector<llvm::BasicBlock *> ends_;
  std::vector<std::pair<Value, llvm::PHINode *>> phis_;
  /// For each `alloca` that is freed, the stack as it was before.
  llvm::DenseMap<uint32_t, llvm::Value *> stackBefore_;
  /// Whether a slot made here could be mistaken for memory that `stackrestore` releases.
  bool stackSaved_ = false;
  llvm::CallInst *tailCall_ = nullptr;
};

void BodyTranslator::run() {
  prepare();
  const ir::Cfg cfg(body_);
  for (const Block block : cfg.definitionOrder()) {
    builder_.SetInsertPoint(starts_[block.index]);
    for (const Value instruction : body_.instructions(block)) {
      translate(instruction);
    }
    ends_[block.index] = builder_.GetInsertBlock();
  }
  fillPhis();
}

void BodyTranslator::prepare() {
  for (const Block block : body_.layout()) {
    starts_[block.index] =
        llvm::BasicBlock::Create(builder_.getContext(), usableName(body_.name(block)), &function_);
    for (const Value instruction : body_.instructions(block)) {
      for (const Value value : body_.operands(instruction)) {
        used_[value.index] = true;
      }
      if (body_.op(instruction) == Op::AllocaFree) {
        stackBefore_[body_.operand(instruction, 0).index] = nullptr;
      }
    }
  }
}

void BodyTranslator::translate(Value instruction) {
  llvm::SmallVector<llvm::Value *> operands;
  if (body_.op(instruction) != Op::Phi) {
    for (const Value value : body_.operands(instruction)) {
      operands.push_back(operand(value));
    }
  }
  llvm::Value *result = emit(instruction, operands);
  const Value second = body_.second(instruction);
  // Nothing may stand between a guaranteed tail call and its `ret`.
  if (!second || result == tailCall_) {
    define(instruction, result);
    return;
  }
  for (const Value part : {instruction, second}) {
    if (used_[part.index]) {
      define(part, builder_.CreateExtractValue(result, part == second ? 1 : 0));
    }
  }
}

void BodyTranslator::define(Value value, llvm::Value *result) {
  values_[value.index] = result;
  if (!builder_.getContext().shouldDiscardValueNames() && !body_.type(value).isVoid() &&
      !result->hasName()) {
    result->setName(usableName(body_.name(value)));
  }
}

llvm::Value *BodyTranslator::operand(Value value) {
  if (values_[value.index] == nullptr && body_.op(value) != Op::Second) {
    define(value, leaf(value));
  }
  return values_[value.index];
}

llvm::Value *BodyTranslator::leaf(Value value) {
  const uint32_t index = body_.immediate(value);
  switch (body_.op(value)) {
  case Op::Argument:
    return function_.getArg(index);
  case Op::Constant:
    return module_.constant(body_.type(value), body_.lanes(value));
  case Op::Poison:
    return llvm::PoisonValue::get(typeOf(value));
  case Op::Undef:
    return llvm::UndefValue::get(typeOf(value));
  case Op::GlobalAddress:
    return module_.global(GlobalId{index});
  case Op::FunctionAddress:
    return module_.function(FunctionId{index});
  case Op::BlockAddress:
    return llvm::BlockAddress::get(starts_[index]);
  default:
    llvm::report_fatal_error("a value is used before its definition");
  }
}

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
  case Op::Or:
    return builder_.CreateOr(x, y, "", details.has(kDisjoint));
  default:
    return builder_.CreateBinOp(llvm::Instruction::BinaryOps(kOpcodes.toLlvm(op).value()), x, y);
  }
}

llvm::Value *BodyTranslator::compare(const Details &details, llvm::Value *x, llvm::Value *y) {
  const llvm::Value *before = lastInstruction();
  llvm::Value *result = builder_.CreateCmp(kPredicates.toLlvm(details.predicate).value(), x, y);
  // A folder may answer with an earlier comparison, which has made no such promise.
  if (details.has(kSameSign) && lastInstruction() != before) {
    llvm::cast<llvm::ICmpInst>(result)->setSameSign();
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

llvm::Value *BodyTranslator::call(const Details &details, Operands operands) {
  const Signature &signature = module_.source().signature(SignatureId{details.immediate});
  llvm::CallInst *result =
      builder_.CreateCall(module_.type(signature), operands[0], operands.drop_front());
  result->setAttributes(module_.attributes(signature));
  result->setTailCallKind(kTailKinds.toLlvm(details.tail).value());
  if (result->isMustTailCall()) {
    tailCall_ = result;
  }
  return result;
}

llvm::Value *BodyTranslator::exitCall(Value instruction, size_t handlerPosition) {
  const std::span<const Value> values = body_.operands(instruction).subspan(handlerPosition + 1);
  uint64_t size = 0;
  for (const Value value : values) {
    size += ir::unpackedSize(body_.type(value));
  }
  llvm::Value *snapshot = slot(size, kWordAlignment);
  const auto storeAt = [&](uint64_t position, llvm::Value *x) {
    llvm::Value *place = builder_.CreateInBoundsPtrAdd(snapshot, builder_.getInt64(position));
    builder_.CreateAlignedStore(x, place, kWordAlignment);
  };
  uint64_t position = 0;
  for (const Value value : values) {
    const Type type = body_.type(value);
    const uint32_t laneSize = ir::unpackedLaneSize(type);
    const uint32_t padded = ir::unpackedSize(type);
    if (laneSize * type.lanes() < padded) {
      storeAt(position + padded - sizeof(uint64_t), builder_.getInt64(0));
    }
    llvm::Value *x = operand(value);
    if (type.isInteger()) {
      x = builder_.CreateZExt(x, x->getType()->getWithNewBitWidth(laneSize * kBitsPerByte));
    }
    storeAt(position, x);
    position += padded;
  }
  return builder_.CreateCall(
      module_.type(ir::exitHandlerSignature()),
      operand(body_.operand(instruction, handlerPosition)),
      {builder_.getInt32(body_.immediate(instruction)), snapshot, builder_.getInt64(size)});
}

llvm::Value *BodyTranslator::guard(Value instruction, llvm::Value *condition) {
  llvm::LLVMContext &context = builder_.getContext();
  auto *passed = llvm::BasicBlock::Create(context, "passed", &function_,
                                          builder_.GetInsertBlock()->getNextNode());
  auto *exit = llvm::BasicBlock::Create(context, "exit", &function_);
  llvm::Value *branch = body_.op(instruction) == Op::Guard
                            ? builder_.CreateCondBr(condition, passed, exit)
                            : builder_.CreateCondBr(condition, exit, passed);

  builder_.SetInsertPoint(exit);
  llvm::Value *answer = exitCall(instruction, 1);
  llvm::SmallVector<llvm::Value *, 2> results;
  llvm::Type *returned = function_.getReturnType();
  if (!returned->isVoidTy()) {
    for (llvm::Type *type : returned->isStructTy() ? returned->subtypes() : returned) {
      results.push_back(results.empty() && type->isIntegerTy()
                            ? builder_.CreateZExtOrTrunc(answer, type)
                            : llvm::Constant::getNullValue(type));
    }
  }
  ret(results);
  builder_.SetInsertPoint(passed);
  return branch;
}

llvm::Value *BodyTranslator::phi(Value instruction) {
  llvm::Type *type = typeOf(instruction);
  llvm::PHINode *result = builder_.CreatePHI(type, body_.operands(instruction).size());
  phis_.emplace_back(instruction, result);
  if (!hidePhis_) {
    return result;
  }
  // InstSimplify looks through phis, and can prove anything of one that is still empty.
  return builder_.CreateLoad(type, llvm::PoisonValue::get(builder_.getPtrTy()), true);
}

void BodyTranslator::fillPhis() {
  const llvm::BasicBlock *counted = nullptr;
  llvm::SmallDenseMap<const llvm::BasicBlock *, unsigned> edges;
  for (const auto [instruction, node] : phis_) {
    // LLVM wants an operand for each edge, where we have one for each predecessor.
    if (std::exchange(counted, node->getParent()) != node->getParent()) {
      edges.clear();
      for (const llvm::BasicBlock *from : llvm::predecessors(counted)) {
        ++edges[from];
      }
    }
    for (size_t i = 0; i < body_.operands(instruction).size(); ++i) {
      llvm::BasicBlock *from = ends_[body_.targets(instruction)[i].index];
      for (unsigned edge = 0; edge < edges[from]; ++edge) {
        node->addIncoming(operand(body_.operand(instruction, i)), from);
      }
    }
  }
  for (const auto [instruction, node] : phis_) {
    if (auto *standIn = llvm::cast<llvm::Instruction>(values_[instruction.index]); hidePhis_) {
      standIn->replaceAllUsesWith(node);
      standIn->eraseFromParent();
    }
  }
}

llvm::Value *BodyTranslator::switchOn(Value instruction, Operands operands) {
  llvm::SwitchInst *result =
      builder_.CreateSwitch(operands[0], target(instruction, 0), operands.size() - 1);
  for (size_t i = 1; i < operands.size(); ++i) {
    result->addCase(llvm::cast<llvm::ConstantInt>(operands[i]), target(instruction, i));
  }
  return result;
}

llvm::Value *BodyTranslator::indirectBr(Value instruction, llvm::Value *address) {
  llvm::IndirectBrInst *result = builder_.CreateIndirectBr(address);
  for (const Block block : body_.targets(instruction)) {
    result->addDestination(starts_[block.index]);
  }
  return result;
}

llvm::Value *BodyTranslator::ret(Operands results) {
  llvm::CallInst *tailCall = std::exchange(tailCall_, nullptr);
  if (results.empty()) {
    return builder_.CreateRetVoid();
  }
  if (results.size() == 1 || tailCall != nullptr) {
    return builder_.CreateRet(results[0]);
  }
  return builder_.CreateAggregateRet(results.data(), results.size());
}

template <typename Folder>
void translateWith(ModuleTranslator &module, LlvmFolder kind, const Folder &folder) {
  llvm::IRBuilder<Folder> builder(module.target().getContext(), folder);
  for (const FunctionId id : ir::functionsOf(module.source())) {
    if (module.source().isDefined(id)) {
      BodyTranslator(module, id, builder, kind).run();
    }
  }
}

} // namespace

void translateBodies(ModuleTranslator &module, LlvmFolder folder) {
  switch (folder) {
  case LlvmFolder::None:
    return translateWith(module, folder, llvm::NoFolder());
  case LlvmFolder::Constant:
    return translateWith(module, folder, llvm::ConstantFolder());
  case LlvmFolder::Simplify:
    return translateWith(module, folder, llvm::InstSimplifyFolder(module.target().getDataLayout()));
  }
}

} // namespace lockstep::oracle
