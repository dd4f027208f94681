#include "generators/widen/site.h"

#include "generators/llvm_mutate/operation.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <string>
#include <vector>

namespace lockstep::generators::widening {
namespace {

constexpr llvm::Align kGlobalAlignment = llvm::Align::Constant<16>();

} // namespace

Site::Site(Draft &draft, llvm::Instruction &value)
    : draft(draft), random(draft.random()), value(value), context(value.getContext()),
      builder(&**value.getInsertionPointAfterDef()),
      previous_(builder.GetInsertPoint()->getPrevNode()) {}

llvm::Value *Site::other(llvm::Type *type) {
  std::vector<llvm::Value *> numbers;
  const auto note = [&](llvm::Value &candidate) {
    if (isNumeric(candidate.getType())) {
      numbers.insert(numbers.end(), candidate.getType() == type ? 4 : 1, &candidate);
    }
  };
  llvm::for_each(draft.function().args(), note);
  std::for_each(value.getParent()->begin(), value.getIterator(), note);
  return numbers.empty() || random.oneIn(3) ? draft.drawConstant(type)
                                            : convert(random.pick(numbers), type);
}

llvm::Value *Site::convertElements(llvm::Value *number, llvm::Type *type) {
  llvm::Type *from = number->getType();
  if (from == type) {
    return number;
  }
  if (from->isFPOrFPVectorTy() && type->isIntOrIntVectorTy()) {
    return call(llvm::Intrinsic::fptosi_sat, type, number);
  }
  // Of two floats of one size, neither is an extension of the other.
  if (from->getScalarType()->is16bitFPTy() && type->getScalarType()->is16bitFPTy()) {
    number = builder.CreateFPExt(number, from->getWithNewType(builder.getFloatTy()));
  }
  const bool isSigned = random.oneIn(2);
  return builder.CreateCast(llvm::CastInst::getCastOpcode(number, isSigned, type, isSigned), number,
                            type);
}

llvm::Value *Site::convert(llvm::Value *number, llvm::Type *type) {
  const auto *from = llvm::dyn_cast<llvm::FixedVectorType>(number->getType());
  const auto *to = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (from != nullptr && to == nullptr) {
    number = builder.CreateExtractElement(number, random.below(from->getNumElements()));
  } else if (from != nullptr && from->getNumElements() != to->getNumElements()) {
    llvm::SmallVector<int> mask(to->getNumElements());
    std::ranges::generate(mask, [&] { return random.below(from->getNumElements()); });
    number = builder.CreateShuffleVector(number, mask);
  } else if (from == nullptr && to != nullptr) {
    number = builder.CreateVectorSplat(to->getNumElements(),
                                       convertElements(number, to->getElementType()));
    llvm::SmallVector<llvm::Constant *> lanes(to->getNumElements());
    std::ranges::generate(lanes, [&] { return draft.drawConstant(to->getElementType()); });
    return builder.CreateBinOp(type->isIntOrIntVectorTy() ? llvm::Instruction::Xor
                                                          : llvm::Instruction::FAdd,
                               number, llvm::ConstantVector::get(lanes));
  }
  return convertElements(number, type);
}

llvm::Value *Site::call(llvm::Intrinsic::ID intrinsic, llvm::Type *result,
                        llvm::ArrayRef<llvm::Value *> operands) {
  const auto types = llvm::map_to_vector(operands, std::mem_fn(&llvm::Value::getType));
  llvm::Function *callee = declareIntrinsic(*value.getModule(), intrinsic,
                                            llvm::FunctionType::get(result, types, false));
  return callee != nullptr ? builder.CreateCall(callee, operands) : nullptr;
}

llvm::GlobalVariable *Site::addGlobal(llvm::Constant *contents) {
  llvm::Module &module = *value.getModule();
  auto *global = new llvm::GlobalVariable(module, contents->getType(), false,
                                          llvm::GlobalValue::ExternalLinkage, contents,
                                          "wide" + std::to_string(module.global_size()));
  global->setDSOLocal(true);
  global->setAlignment(kGlobalAlignment);
  return global;
}

void Site::observe(llvm::Value *result) {
  builder.CreateAlignedStore(result, addGlobal(llvm::Constant::getNullValue(result->getType())),
                             kGlobalAlignment);
}

void Site::undo() {
  while (builder.GetInsertPoint()->getPrevNode() != previous_) {
    builder.GetInsertPoint()->getPrevNode()->eraseFromParent();
  }
}

std::vector<llvm::Function *> definedIn(llvm::Module &module) {
  std::vector<llvm::Function *> functions;
  for (llvm::Function &function : module) {
    if (!function.isDeclaration()) {
      functions.push_back(&function);
    }
  }
  return functions;
}

} // namespace lockstep::generators::widening
