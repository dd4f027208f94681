#include "oracle/formats/target_calls.h"

#include "backend/ir/bits.h"
#include "oracle/case/va_lists.h"
#include "oracle/reference/host/host.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace lockstep::oracle {
namespace {

constexpr int64_t kArgumentSlot = 8;
/// No target's `va_list` is larger.
constexpr uint64_t kLargestList = 32;

/// Gives a declaration with 64-bit sizes a body that calls the function as the target has it.
bool narrowSizes(llvm::Function &wide) {
  const HostFunction *host = wide.isDeclaration() ? findHostFunction(wide.getName()) : nullptr;
  const auto isWide = [](const llvm::Type *type) { return type->isIntegerTy(kPointerBits); };
  if (host == nullptr || host->id == HostId::Exit ||
      llvm::none_of(wide.getFunctionType()->subtypes(), isWide)) {
    return false;
  }
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(wide.getContext(), "", &wide));
  const auto narrowed = [&](llvm::Type *type) {
    return isWide(type) ? builder.getInt32Ty() : type;
  };
  llvm::SmallVector<llvm::Type *> types;
  llvm::SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &parameter : wide.args()) {
    llvm::Value *value = &parameter;
    if (isWide(value->getType())) {
      value =
          builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, value, builder.getInt64(UINT32_MAX));
    }
    types.push_back(narrowed(value->getType()));
    arguments.push_back(builder.CreateTrunc(value, types.back()));
  }
  const std::string name = wide.getName().str();
  wide.setName("lockstep.wide." + name);
  wide.setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::Value *result = builder.CreateCall(
      wide.getParent()->getOrInsertFunction(
          name, llvm::FunctionType::get(narrowed(wide.getReturnType()), types, false)),
      arguments);
  builder.CreateRet(builder.CreateZExt(result, wide.getReturnType()));
  return true;
}

/// Finds the next argument as an ABI says, in the saved registers or else on the stack.
class ArgumentFinder {
public:
  explicit ArgumentFinder(llvm::VAArgInst &take)
      : builder_(&take), list_(take.getPointerOperand()), isFloat_(take.getType()->isDoubleTy()),
        size_(static_cast<int64_t>(take.getDataLayout().getTypeStoreSize(take.getType()))),
        isBigEndian_(take.getDataLayout().isBigEndian()) {}

  /// The list is { ptr stack, ptr integers' end, ptr floats' end, i32 offset, i32 offset }.
  llvm::Value *byAapcs64() {
    constexpr int64_t kOffsets = 24;
    constexpr int64_t kVectorSlot = 16;
    const int64_t slot = isFloat_ ? kVectorSlot : kArgumentSlot;
    llvm::Value *place = plus(list_, kOffsets + (isFloat_ ? 4 : 0));
    llvm::Value *offset = builder_.CreateLoad(builder_.getInt32Ty(), place);
    llvm::Value *isSaved = builder_.CreateIsNeg(offset);
    builder_.CreateStore(builder_.CreateAdd(offset, builder_.getInt32(slot)), place);
    llvm::Value *saved = builder_.CreatePtrAdd(pointerAt(isFloat_ ? 16 : 8), offset);
    return choose(isSaved, within(saved, slot), 0);
  }

  /// The list is { i64 integers taken, i64 floats taken, ptr stack, ptr save area }.
  llvm::Value *bySystemZ() {
    constexpr int64_t kSaveArea = 24;
    constexpr int64_t kFirstFloat = 128;
    constexpr uint64_t kIntegerRegisters = 5;
    llvm::Value *place = plus(list_, isFloat_ ? 8 : 0);
    llvm::Value *taken = builder_.CreateLoad(builder_.getInt64Ty(), place);
    llvm::Value *isSaved =
        builder_.CreateICmpULT(taken, builder_.getInt64(isFloat_ ? 4 : kIntegerRegisters));
    builder_.CreateStore(builder_.CreateAdd(taken, builder_.getInt64(1)), place);
    llvm::Value *first = plus(pointerAt(kSaveArea), isFloat_ ? kFirstFloat : 16);
    llvm::Value *saved = builder_.CreateGEP(builder_.getInt64Ty(), first, taken);
    return choose(isSaved, within(saved, kArgumentSlot), 16);
  }

  /// The list is { i8 integers taken, i8 floats taken, ptr stack, ptr save area }.
  llvm::Value *byPowerPc32() {
    constexpr int64_t kFirstFloat = 32;
    constexpr uint8_t kRegisters = 8;
    const uint8_t count = !isFloat_ && size_ == kArgumentSlot ? 2 : 1;
    llvm::Value *place = plus(list_, isFloat_ ? 1 : 0);
    llvm::Value *taken = builder_.CreateLoad(builder_.getInt8Ty(), place);
    // A pair starts at an even register.
    taken = builder_.CreateAdd(taken, builder_.CreateAnd(taken, count - 1));
    llvm::Value *isSaved = builder_.CreateICmpULT(taken, builder_.getInt8(kRegisters));
    builder_.CreateStore(
        builder_.CreateSelect(isSaved, builder_.CreateAdd(taken, builder_.getInt8(count)), taken),
        place);
    llvm::Value *saved =
        builder_.CreateGEP(isFloat_ ? builder_.getInt64Ty() : builder_.getInt32Ty(),
                           plus(pointerAt(8), isFloat_ ? kFirstFloat : 0), taken);
    llvm::Value *stack = pointerAt(4);
    llvm::Value *gap = builder_.CreateAnd(
        builder_.CreateNeg(builder_.CreatePtrToInt(stack, builder_.getInt32Ty())), size_ - 1);
    llvm::Value *aligned = builder_.CreatePtrAdd(stack, gap);
    builder_.CreateStore(builder_.CreateSelect(isSaved, stack, plus(aligned, size_)),
                         plus(list_, 4));
    return builder_.CreateSelect(isSaved, saved, aligned);
  }

  /// The list is one pointer.
  llvm::Value *bySparcV9() { return choose(builder_.getFalse(), list_, 0); }

private:
  llvm::Value *plus(llvm::Value *pointer, int64_t offset) {
    return builder_.CreatePtrAdd(pointer, builder_.getInt64(offset));
  }

  llvm::Value *pointerAt(int64_t field) {
    return builder_.CreateLoad(builder_.getPtrTy(), plus(list_, field));
  }

  llvm::Value *within(llvm::Value *slot, int64_t slotSize) {
    return plus(slot, isBigEndian_ ? slotSize - size_ : 0);
  }

  llvm::Value *choose(llvm::Value *isSaved, llvm::Value *saved, int64_t stackField) {
    llvm::Value *stack = pointerAt(stackField);
    builder_.CreateStore(builder_.CreateSelect(isSaved, stack, plus(stack, kArgumentSlot)),
                         plus(list_, stackField));
    return builder_.CreateSelect(isSaved, saved, within(stack, kArgumentSlot));
  }

  llvm::IRBuilder<> builder_;
  llvm::Value *list_;
  bool isFloat_;
  int64_t size_;
  bool isBigEndian_;
};

/// Null where the code generator takes `va_arg`. Clang never gives it to these, and they either
/// refuse it or get it wrong.
llvm::Value *findArgument(llvm::VAArgInst &take, const llvm::Triple &triple) {
  ArgumentFinder finder(take);
  switch (triple.getArch()) {
  case llvm::Triple::aarch64:
  case llvm::Triple::aarch64_be:
    return finder.byAapcs64();
  case llvm::Triple::systemz:
    return finder.bySystemZ();
  case llvm::Triple::ppc:
    return finder.byPowerPc32();
  case llvm::Triple::sparcv9:
    return finder.bySparcV9();
  default:
    return nullptr;
  }
}

/// Returns whether the instruction has to do with a list.
bool adaptList(llvm::Instruction &instruction, const llvm::Triple &triple) {
  if (llvm::isa<llvm::VAStartInst, llvm::VACopyInst>(instruction)) {
    auto &list = *llvm::cast<llvm::AllocaInst>(instruction.getOperand(0));
    list.setAllocatedType(
        llvm::ArrayType::get(llvm::Type::getInt8Ty(list.getContext()), kLargestList));
    list.setAlignment(std::max(list.getAlign(), llvm::Align(kArgumentSlot)));
    return true;
  }
  auto *take = llvm::dyn_cast<llvm::VAArgInst>(&instruction);
  if (llvm::Value *place = take != nullptr ? findArgument(*take, triple) : nullptr) {
    take->replaceAllUsesWith(llvm::IRBuilder<>(take).CreateLoad(take->getType(), place));
    take->eraseFromParent();
  }
  return take != nullptr;
}

} // namespace

Result<bool> adaptCalls(llvm::Module &module, const Target &target) {
  if (target.isHost()) {
    return false;
  }
  if (!hasOpaqueVaLists(module)) {
    return fail("a va_list is used otherwise than by va_arg of i32, i64, double and ptr");
  }
  const llvm::Triple triple{llvm::StringRef(target.triple)};
  bool changed = false;
  for (llvm::Function &function : module) {
    for (llvm::Instruction &each : llvm::make_early_inc_range(llvm::instructions(function))) {
      changed |= adaptList(each, triple);
    }
    changed |= target.pointerSize < kPtr.storeSize() && narrowSizes(function);
  }
  return changed;
}

} // namespace lockstep::oracle
