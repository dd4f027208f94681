#include "oracle/case/stub_body.h"

#include "backend/ir/bits.h"
#include "oracle/case/layout.h"
#include "oracle/case/llvm_parts.h"
#include "oracle/case/outcome.h"
#include "oracle/case/outline.h"
#include "oracle/case/stub_values.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

using llvm::AllocFnKind;
using llvm::Attribute;

constexpr uint64_t kHeapAlignment = 16;
constexpr uint64_t kUsualBlockSize = 1024;
constexpr uint32_t kSnapshotAlignment = sizeof(uint64_t);

bool isOfKind(const llvm::Function &function, AllocFnKind kind) {
  return (function.getAttributes().getAllocKind() & kind) != AllocFnKind::Unknown;
}

bool allocates(const llvm::Function &function, const StubPlan &plan) {
  return function.getReturnType()->isPointerTy() &&
         (plan.result.noAlias || function.hasFnAttribute(Attribute::AllocSize) ||
          isOfKind(function, AllocFnKind::Alloc | AllocFnKind::Realloc));
}

/// As Rust's allocator does, it must be told the old size after the pointer.
bool isToldOldSize(const llvm::Function &function) {
  return function.arg_size() == 4 && function.getArg(0)->getType()->isPointerTy() &&
         function.getArg(1)->getType()->isIntegerTy() &&
         function.hasFnAttribute(Attribute::AllocSize);
}

class StubWriter {
public:
  StubWriter(llvm::Function &stub, const StubPlan &plan)
      : stub_(stub), stubs_(*stub.getParent()), plan_(plan),
        builder_(llvm::BasicBlock::Create(stub.getContext(), "", &stub)),
        values_(builder_, llvm::xxh3_64bits(stub.getName())) {}

  void write(FunctionId id) {
    findPlaces();
    if (plan_.isRecorded) {
      record(id);
    }
    if (stub_.doesNotReturn()) {
      builder_.CreateUnreachable();
      return;
    }
    absorbInputs();
    writeMemory();
    if (isOfKind(stub_, AllocFnKind::Free)) {
      release();
    }
    if (stub_.getReturnType()->isVoidTy()) {
      builder_.CreateRetVoid();
    } else {
      builder_.CreateRet(result());
    }
  }

private:
  struct Place {
    llvm::Value *pointer;
    StubAccess access;
  };

  llvm::GlobalVariable *state(const llvm::Twine &name, llvm::Type *type) {
    if (llvm::GlobalVariable *found = stubs_.getNamedGlobal(name.str())) {
      return found;
    }
    return new llvm::GlobalVariable(stubs_, type, false, llvm::GlobalValue::InternalLinkage,
                                    llvm::Constant::getNullValue(type), name);
  }

  llvm::GlobalVariable *declared(const llvm::GlobalVariable &variable) {
    if (llvm::GlobalVariable *found = stubs_.getNamedGlobal(variable.getName())) {
      return found;
    }
    return new llvm::GlobalVariable(
        stubs_, variable.getValueType(), false, llvm::GlobalValue::ExternalLinkage, nullptr,
        variable.getName(), nullptr, llvm::GlobalValue::NotThreadLocal, variable.getAddressSpace());
  }

  llvm::Value *callHost(llvm::StringRef name, llvm::Type *result,
                        llvm::ArrayRef<llvm::Value *> arguments) {
    const auto types = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
    return builder_.CreateCall(
        stubs_.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), arguments);
  }

  llvm::Value *escapedSlot() { return state("lockstep.escaped", builder_.getPtrTy()); }

  void findPlaces() {
    for (llvm::Argument &argument : stub_.args()) {
      places_.push_back({&argument, plan_.arguments[argument.getArgNo()]});
    }
    for (const auto &[variable, access] : plan_.globals) {
      places_.push_back({declared(*variable), access});
    }
    if (plan_.reachesEscaped) {
      llvm::Value *escaped = builder_.CreateLoad(builder_.getPtrTy(), escapedSlot());
      places_.push_back(
          {builder_.CreateSelect(builder_.CreateIsNull(escaped),
                                 state("lockstep.spare", builder_.getInt8Ty()), escaped),
           {.readSize = 1, .writeSize = 1}});
    }
  }

  /// The snapshot is the arguments, and then the memory that the stub reads.
  void record(FunctionId id) {
    uint32_t size = 0;
    for (const Place &place : places_) {
      size += llvm::isa<llvm::Argument>(place.pointer)
                  ? imageSize(partsOf(place.pointer->getType()))
                  : 0;
      size += ir::alignUp(place.access.readSize, kSnapshotAlignment);
    }
    llvm::AllocaInst *snapshot = builder_.CreateAlloca(
        llvm::ArrayType::get(builder_.getInt8Ty(), std::max(size, kSnapshotAlignment)));
    snapshot->setAlignment(llvm::Align(kSnapshotAlignment));
    builder_.CreateMemSet(snapshot, builder_.getInt8(0), size, snapshot->getAlign());
    ImageCursor cursor(builder_, snapshot);
    for (llvm::Argument &argument : stub_.args()) {
      llvm::Type *type = argument.getType();
      const bool isHidden =
          type->isPointerTy() && !plan_.arguments[argument.getArgNo()].showsAddress;
      cursor.store(isHidden ? llvm::cast<llvm::Value>(llvm::PoisonValue::get(type)) : &argument,
                   ImageCursor::Padding::Left);
    }
    for (const auto &[pointer, access] : places_) {
      if (access.readSize != 0) {
        builder_.CreateMemCpy(cursor.take(access.readSize), {}, pointer, {}, access.readSize);
      }
    }
    callHost(kExitHandler, builder_.getInt64Ty(),
             {builder_.getInt32(kFirstStubExit + id.index),
              builder_.CreateAddrSpaceCast(snapshot, builder_.getPtrTy()),
              builder_.getInt64(size)});
  }

  void absorbInputs() {
    const bool gives = !stub_.getReturnType()->isVoidTy();
    const auto isWritten = [](const Place &place) { return place.access.writeSize != 0; };
    if (!gives && llvm::none_of(places_, isWritten) && !stub_.hasStructRetAttr()) {
      return;
    }
    bool counted = false;
    for (llvm::Argument &argument : stub_.args()) {
      counted |= values_.absorb(&argument);
    }
    // What a recorded stub reads is in its snapshot, where bytes that were never written do no
    // harm.
    for (const auto &[pointer, access] : places_) {
      if (!plan_.isRecorded && access.readSize != 0 && !access.holdsPointers) {
        llvm::Type *bytes = llvm::FixedVectorType::get(builder_.getInt8Ty(), access.readSize);
        values_.absorb(builder_.CreateAlignedLoad(bytes, pointer, llvm::Align(1)));
      }
    }
    // With nothing else to go by, `while (more())` would run for ever or not at all.
    if (!counted && plan_.hasState) {
      llvm::Value *counter = state("lockstep.calls." + stub_.getName(), builder_.getInt32Ty());
      llvm::Value *calls = builder_.CreateLoad(builder_.getInt32Ty(), counter);
      builder_.CreateStore(builder_.CreateAdd(calls, builder_.getInt32(1)), counter);
      values_.absorb(calls);
    }
  }

  /// A small number, as the caller may take it for a count, an index or a `bool`.
  void overwrite(llvm::Value *pointer, uint64_t size) {
    constexpr uint64_t kLargestWritten = 7;
    builder_.CreateMemSet(pointer, builder_.getInt8(0), size, llvm::Align(1));
    llvm::Value *number = builder_.CreateAnd(values_.drawBits(), size == 1 ? 1 : kLargestWritten);
    builder_.CreateStore(builder_.CreateTrunc(number, builder_.getInt8Ty()), pointer);
  }

  void writeMemory() {
    for (const auto &[pointer, access] : places_) {
      if (access.writeSize != 0) {
        overwrite(pointer, access.writeSize);
      }
      if (access.escapes) {
        builder_.CreateStore(pointer, escapedSlot());
      }
    }
    for (llvm::Argument &argument : stub_.args()) {
      fillOutput(argument);
    }
  }

  void fillOutput(llvm::Argument &argument) {
    constexpr size_t kMostDrawnParts = 16;
    if (const Attribute ranges = argument.getAttribute(Attribute::Initializes); ranges.isValid()) {
      for (const llvm::ConstantRange &range : ranges.getInitializes()) {
        overwrite(builder_.CreatePtrAdd(&argument, builder_.getInt(range.getLower())),
                  (range.getUpper() - range.getLower()).getZExtValue());
      }
    }
    llvm::Type *type = argument.getParamStructRetType();
    if (type == nullptr || !type->isSized() || type->isScalableTy() || type->isEmptyTy() ||
        !llvm::isModSet(stub_.getMemoryEffects().getModRef(llvm::IRMemLocation::ArgMem))) {
      return;
    }
    if (type->isStructTy() && hasParts(type) && partsOf(type).size() <= kMostDrawnParts) {
      builder_.CreateAlignedStore(values_.draw(type, {}), &argument, llvm::Align(1));
    } else {
      builder_.CreateMemSet(&argument, builder_.getInt8(0),
                            stubs_.getDataLayout().getTypeStoreSize(type), llvm::Align(1));
    }
  }

  void release() {
    for (llvm::Argument &argument : stub_.args()) {
      if (argument.hasAttribute(Attribute::AllocatedPointer) &&
          argument.getType() == builder_.getPtrTy()) {
        callHost("free", builder_.getVoidTy(), {&argument});
      }
    }
  }

  llvm::Value *sizeArgument(unsigned index) {
    return builder_.CreateZExtOrTrunc(stub_.getArg(index), builder_.getInt64Ty());
  }

  /// The host cannot align a block further, so a call that asks for it is left undefined.
  void requireHeapAlignment() {
    for (const llvm::Argument &argument : stub_.args()) {
      if (argument.hasAttribute(Attribute::AllocAlign)) {
        builder_.CreateAssumption(builder_.CreateICmpULE(sizeArgument(argument.getArgNo()),
                                                         builder_.getInt64(kHeapAlignment)));
      }
    }
  }

  llvm::Value *allocate() {
    requireHeapAlignment();
    llvm::Value *size = builder_.getInt64(std::max(plan_.result.dereferenceable, kUsualBlockSize));
    if (const auto sizes = stub_.getAttributes().getFnAttrs().getAllocSizeArgs()) {
      size = sizeArgument(sizes->first);
      size = sizes->second ? builder_.CreateMul(size, sizeArgument(*sizes->second)) : size;
    }
    const bool moves = isOfKind(stub_, AllocFnKind::Realloc);
    llvm::Value *block =
        moves || isOfKind(stub_, AllocFnKind::Uninitialized)
            ? callHost("malloc", builder_.getPtrTy(), {size})
            : callHost("calloc", builder_.getPtrTy(), {builder_.getInt64(1), size});
    if (moves) {
      builder_.CreateMemCpy(
          block, {}, stub_.getArg(0), {},
          builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, size, sizeArgument(1)));
      release();
    }
    return block;
  }

  llvm::Value *result() {
    if (const std::optional<unsigned> returned = plan_.result.returnedArgument;
        returned && *returned < stub_.arg_size()) {
      return builder_.CreateBitCast(stub_.getArg(*returned), stub_.getReturnType());
    }
    return allocates(stub_, plan_) ? allocate() : values_.draw(stub_.getReturnType(), plan_.result);
  }

  llvm::Function &stub_;
  llvm::Module &stubs_;
  const StubPlan &plan_;
  llvm::IRBuilder<> builder_;
  StubValues values_;
  /// The arguments come first.
  std::vector<Place> places_;
};

} // namespace

void copyCpuAttributes(const llvm::Function &model, llvm::Function &function) {
  for (const char *name :
       {"target-cpu", "target-features", "min-legal-vector-width", "prefer-vector-width"}) {
    if (model.hasFnAttribute(name)) {
      function.addFnAttr(model.getFnAttribute(name));
    }
  }
}

void defineStub(const llvm::Function &declaration, FunctionId id, const StubPlan &plan,
                llvm::Module &stubs) {
  if (allocates(declaration, plan) &&
      (plan.result.alignment > kHeapAlignment ||
       declaration.getReturnType()->getPointerAddressSpace() != 0 ||
       (isOfKind(declaration, AllocFnKind::Realloc) && !isToldOldSize(declaration)))) {
    return;
  }
  auto *stub =
      llvm::Function::Create(declaration.getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                             declaration.getAddressSpace(), declaration.getName(), &stubs);
  stub->setCallingConv(declaration.getCallingConv());
  stub->setAttributes(declaration.getAttributes());
  for (const auto kind : {Attribute::AlwaysInline, Attribute::Naked, Attribute::StrictFP}) {
    stub->removeFnAttr(kind);
  }
  if (plan.caller != nullptr) {
    copyCpuAttributes(*plan.caller, *stub);
  }
  StubWriter(*stub, plan).write(id);
}

} // namespace lockstep::oracle
