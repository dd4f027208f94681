#include "oracle/case/stubs.h"

#include "oracle/case/entries.h"
#include "oracle/case/library_stubs.h"
#include "oracle/case/outline.h"
#include "oracle/case/stub_body.h"
#include "oracle/case/stub_values.h"
#include "oracle/case/vector_variants.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace lockstep::oracle {
namespace {

/// Numbers are small, as they may be counts or indices, and not zero, so that a lost load shows.
llvm::Constant *externalContents(llvm::Type *type, uint64_t seed, llvm::Module &stubs) {
  constexpr uint64_t kLargestNumber = 7;
  constexpr uint64_t kLongestFilledArray = 256;
  const uint64_t number = 1 + seed % kLargestNumber;
  if (type->isIntOrIntVectorTy()) {
    // A byte may be a `bool`.
    return llvm::ConstantInt::get(type, type->getScalarSizeInBits() > kBitsPerByte ? number : 1);
  }
  if (type->isFPOrFPVectorTy()) {
    return llvm::ConstantFP::get(type, static_cast<double>(number));
  }
  if (type->isPointerTy()) {
    return stubArea(stubs, type->getPointerAddressSpace());
  }
  std::vector<llvm::Constant *> members;
  if (auto *record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (llvm::Type *member : record->elements()) {
      members.push_back(externalContents(member, ++seed, stubs));
    }
    return llvm::ConstantStruct::get(record, members);
  }
  auto *array = llvm::dyn_cast<llvm::ArrayType>(type);
  if (array == nullptr || array->getNumElements() > kLongestFilledArray) {
    return llvm::Constant::getNullValue(type);
  }
  while (members.size() < array->getNumElements()) {
    members.push_back(externalContents(array->getElementType(), ++seed, stubs));
  }
  return llvm::ConstantArray::get(array, members);
}

void defineStorage(const llvm::GlobalVariable &variable, llvm::Module &stubs) {
  const llvm::DataLayout &layout = stubs.getDataLayout();
  const uint32_t size = storageSize(variable);
  llvm::Type *type = variable.getValueType();
  if (!type->isSized() || type->isScalableTy() || layout.getTypeAllocSize(type) != size) {
    type = llvm::ArrayType::get(llvm::Type::getInt8Ty(stubs.getContext()), size);
  }
  auto *storage = new llvm::GlobalVariable(
      stubs, type, variable.isConstant(), llvm::GlobalValue::ExternalLinkage,
      externalContents(type, llvm::xxh3_64bits(variable.getName()), stubs), variable.getName(),
      nullptr, variable.getThreadLocalMode(), variable.getAddressSpace());
  storage->setAlignment(variable.getValueType()->isSized() ? layout.getPreferredAlign(&variable)
                                                           : variable.getAlign().valueOrOne());
}

/// All state starts as zero.
void defineReset(llvm::Module &stubs) {
  const auto isState = [](const llvm::GlobalVariable &each) { return each.hasLocalLinkage(); };
  if (llvm::none_of(stubs.globals(), isState)) {
    return;
  }
  llvm::IRBuilder<> builder(stubs.getContext());
  auto *reset = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                       llvm::GlobalValue::ExternalLinkage, kStubReset, stubs);
  builder.SetInsertPoint(llvm::BasicBlock::Create(stubs.getContext(), "", reset));
  for (llvm::GlobalVariable &state : llvm::make_filter_range(stubs.globals(), isState)) {
    builder.CreateMemSet(&state, builder.getInt8(0), storageSize(state), state.getAlign());
  }
  builder.CreateRetVoid();
}

bool canHaveStub(const llvm::Function &function) {
  return function.isDeclaration() && function.hasName() && mayBeStub(function.getName()) &&
         llvm::all_of(function.getFunctionType()->subtypes(), hasParts);
}

/// A variant has a stub of another kind. If it cannot, its scalar function gets none either, and
/// so no call that a vectoriser may change is compared.
llvm::DenseSet<const llvm::Function *> boundBy(llvm::ArrayRef<VectorVariant> variants) {
  llvm::DenseSet<const llvm::Function *> functions;
  for (const VectorVariant &variant : variants) {
    functions.insert(variant.vector);
    if (!canHaveStub(variant)) {
      functions.insert(variant.scalar);
    }
  }
  return functions;
}

void defineVariants(llvm::ArrayRef<VectorVariant> variants, llvm::Module &stubs) {
  for (const VectorVariant &variant : variants) {
    const llvm::Function &scalar = *variant.scalar;
    const bool canCall = !scalar.isDeclaration() || scalar.isIntrinsic() ||
                         stubs.getFunction(scalar.getName()) != nullptr;
    if (canCall && stubs.getFunction(variant.vector->getName()) == nullptr &&
        canHaveStub(variant)) {
      defineStub(variant, stubs);
    }
  }
}

} // namespace

bool mayBeStub(std::string_view name) {
  return !name.starts_with("llvm.") && !name.starts_with(kHarnessPrefix) && !isLibraryName(name);
}

std::unique_ptr<llvm::Module> makeStubs(const llvm::Module &module) {
  auto stubs = std::make_unique<llvm::Module>("", module.getContext());
  stubs->setTargetTriple(module.getTargetTriple());
  stubs->setDataLayout(module.getDataLayout());
  defineLibraryFunctions(module, *stubs);
  for (const llvm::GlobalVariable &variable : module.globals()) {
    if (variable.isDeclaration() && variable.hasName() && storageSize(variable) != 0 &&
        !variable.getName().starts_with("llvm.")) {
      defineStorage(variable, *stubs);
    }
  }
  const std::vector<VectorVariant> variants = variantsIn(module);
  const llvm::DenseSet<const llvm::Function *> bound = boundBy(variants);
  std::optional<StubPlanner> planner;
  for (const auto &[index, function] : llvm::enumerate(module)) {
    if (!canHaveStub(function) || bound.contains(&function)) {
      continue;
    }
    if (!planner) {
      planner.emplace(module);
    }
    if (planner->isWanted(function)) {
      defineStub(function, FunctionId{static_cast<uint32_t>(index)}, planner->plan(function),
                 *stubs);
    }
  }
  defineVariants(variants, *stubs);
  defineReset(*stubs);
  return stubs;
}

} // namespace lockstep::oracle
