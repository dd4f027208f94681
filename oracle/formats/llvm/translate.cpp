#include "oracle/formats/llvm/translate.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/packing.h"
#include "oracle/case/outline.h"
#include "oracle/case/target.h"
#include "oracle/formats/llvm/module_translator.h"
#include "oracle/system/linked_release.h"
#include "oracle/system/spelled.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

llvm::GlobalValue::LinkageTypes linkageOf(Linkage linkage) {
  switch (linkage) {
  case Linkage::External:
    return llvm::GlobalValue::ExternalLinkage;
  case Linkage::Internal:
    return llvm::GlobalValue::InternalLinkage;
  case Linkage::Private:
    return llvm::GlobalValue::PrivateLinkage;
  }
  std::unreachable();
}

/// The distance from one element to the next. A lone one need not be padded.
size_t strideOf(Type element, size_t size) {
  return size == element.storeSize() ? size : ir::naturalAlignment(element);
}

/// Whether every bit of `bytes` beyond the value is clear.
bool holdsOnly(Type type, std::span<const uint8_t> bytes) {
  std::vector<uint8_t> repacked(bytes.size());
  ir::packLanes(type, ir::unpackLanes(type, bytes), repacked);
  return std::ranges::equal(bytes, repacked);
}

} // namespace

Type elementInLlvm(const Global &global) {
  const std::span<const uint8_t> bytes = global.bytes;
  if (!global.relocations.empty()) {
    return bytes.size() == kPtr.storeSize() ? kPtr : kI8;
  }
  const size_t stride = strideOf(global.element, bytes.size());
  if (bytes.size() % stride != 0) {
    return kI8;
  }
  const bool padded = global.element.totalBits() < stride * kBitsPerByte;
  for (size_t position = 0; padded && position < bytes.size(); position += stride) {
    if (!holdsOnly(global.element, bytes.subspan(position, stride))) {
      return kI8;
    }
  }
  return global.element;
}

ModuleTranslator::ModuleTranslator(const Module &source, llvm::Module &target)
    : source_(source), target_(target), context_(target.getContext()) {
  for (const FunctionId id : ir::functionsOf(source)) {
    declare(id);
  }
  for (const GlobalId id : ir::globalsOf(source)) {
    declare(source.global(id));
  }
  for (const GlobalId id : ir::globalsOf(source)) {
    if (!source.global(id).relocations.empty()) {
      global(id)->setInitializer(contents(source.global(id), true));
    }
  }
}

void ModuleTranslator::declare(FunctionId id) {
  const Function &function = source_.function(id);
  const Signature &signature = source_.signature(id);
  llvm::Function *result =
      llvm::Function::Create(type(signature), linkageOf(function.linkage), function.name, target_);
  result->setAttributes(attributes(signature));
  // A declaration is never local: the host's functions may lie at any distance.
  if (source_.isDefined(id)) {
    result->setDSOLocal(function.dsoLocal || result->hasLocalLinkage());
    result->setDoesNotThrow();
  }
  if (function.noInline) {
    result->addFnAttr(llvm::Attribute::NoInline);
  }
  functions_.push_back(result);
}

void ModuleTranslator::declare(const Global &global) {
  llvm::Constant *initial = contents(global, false);
  auto *result = new llvm::GlobalVariable(target_, initial->getType(), global.constant,
                                          linkageOf(global.linkage), initial, global.name);
  result->setAlignment(llvm::Align(global.alignment));
  result->setDSOLocal(global.dsoLocal || result->hasLocalLinkage());
  globals_.push_back(result);
}

llvm::GlobalVariable *ModuleTranslator::pinnedRegister(uint32_t number) {
  if (pinned_[number] == nullptr) {
    pinned_[number] =
        new llvm::GlobalVariable(target_, type(kI64), false, llvm::GlobalValue::InternalLinkage,
                                 scalar(kI64, 0), kPinnedPrefix + llvm::Twine(number));
    pinned_[number]->setAlignment(llvm::Align(sizeof(uint64_t)));
  }
  return pinned_[number];
}

llvm::Type *ModuleTranslator::type(Type type) const {
  if (type.isVector()) {
    return llvm::FixedVectorType::get(this->type(type.element()), type.lanes());
  }
  if (type.isInteger()) {
    return llvm::Type::getIntNTy(context_, type.bits());
  }
  if (type.isPointer()) {
    return llvm::PointerType::getUnqual(context_);
  }
  if (type == kF16) {
    return llvm::Type::getHalfTy(context_);
  }
  if (type == kF32) {
    return llvm::Type::getFloatTy(context_);
  }
  return type == kF64 ? llvm::Type::getDoubleTy(context_) : llvm::Type::getVoidTy(context_);
}

llvm::Type *ModuleTranslator::resultType(Type first, Type second) const {
  return second.isVoid() ? type(first) : llvm::StructType::get(type(first), type(second));
}

llvm::FunctionType *ModuleTranslator::type(const Signature &signature) const {
  llvm::SmallVector<llvm::Type *> params;
  for (const Param &param : signature.params) {
    params.push_back(type(param.type));
  }
  const auto result = [&](size_t index) {
    return index < signature.results.size() ? signature.results[index].type : kVoid;
  };
  return llvm::FunctionType::get(resultType(result(0), result(1)), params, signature.variadic);
}

llvm::Type *ModuleTranslator::bytes(uint64_t size) const {
  return size == 1 ? type(kI8) : llvm::ArrayType::get(type(kI8), size);
}

llvm::AttributeSet ModuleTranslator::attributes(const Param &param) const {
  llvm::AttrBuilder builder(context_);
  if (param.extension != Extension::None) {
    builder.addAttribute(param.extension == Extension::Sign ? llvm::Attribute::SExt
                                                            : llvm::Attribute::ZExt);
  }
  if (param.passing != Passing::Direct) {
    builder.addTypeAttr(param.passing == Passing::ByValue ? llvm::Attribute::ByVal
                                                          : llvm::Attribute::StructRet,
                        bytes(param.size));
    builder.addAlignmentAttr(param.alignment);
  }
  return llvm::AttributeSet::get(context_, builder);
}

llvm::AttributeList ModuleTranslator::attributes(const Signature &signature) const {
  llvm::SmallVector<llvm::AttributeSet> params;
  for (const Param &param : signature.params) {
    params.push_back(attributes(param));
  }
  // The members of a struct cannot carry attributes.
  const llvm::AttributeSet result =
      signature.results.size() == 1 ? attributes(signature.results[0]) : llvm::AttributeSet();
  return llvm::AttributeList::get(context_, {}, result, params);
}

llvm::Constant *ModuleTranslator::scalar(Type type, Bits bits) const {
  const std::array words = {static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64U)};
  const llvm::APInt pattern(type.bits(), words);
  if (type.isFloat()) {
    return llvm::ConstantFP::get(context_,
                                 llvm::APFloat(this->type(type)->getFltSemantics(), pattern));
  }
  llvm::Constant *integer = llvm::ConstantInt::get(context_, pattern);
  return type.isPointer() ? llvm::ConstantExpr::getIntToPtr(integer, this->type(type)) : integer;
}

llvm::Constant *ModuleTranslator::constant(Type type, std::span<const Bits> lanes) const {
  if (!type.isVector()) {
    return scalar(type, lanes[0]);
  }
  llvm::SmallVector<llvm::Constant *> elements;
  for (const Bits lane : lanes) {
    elements.push_back(scalar(type.element(), lane));
  }
  return llvm::ConstantVector::get(elements);
}

llvm::Constant *ModuleTranslator::address(const Address &address) const {
  llvm::Constant *base = address.global ? static_cast<llvm::Constant *>(global(address.global))
                                        : function(address.function);
  return llvm::ConstantExpr::getGetElementPtr(type(kI8), base,
                                              scalar(kI64, static_cast<uint64_t>(address.offset)));
}

llvm::Constant *ModuleTranslator::data(Type element, std::span<const uint8_t> bytes) const {
  const size_t stride = strideOf(element, bytes.size());
  if (bytes.size() == stride) {
    return constant(element, ir::unpackLanes(element, bytes));
  }
  llvm::ArrayType *array = llvm::ArrayType::get(type(element), bytes.size() / stride);
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; })) {
    return llvm::Constant::getNullValue(array);
  }
  std::vector<llvm::Constant *> elements;
  for (size_t position = 0; position < bytes.size(); position += stride) {
    elements.push_back(constant(element, ir::unpackLanes(element, bytes.subspan(position))));
  }
  return llvm::ConstantArray::get(array, elements);
}

/// Without addresses it has the same type, and can be made before the other globals exist.
llvm::Constant *ModuleTranslator::contents(const Global &global, bool withAddresses) const {
  const std::span<const uint8_t> bytes = global.bytes;
  if (global.relocations.empty()) {
    return data(elementInLlvm(global), bytes);
  }
  std::vector<llvm::Constant *> pieces;
  size_t position = 0;
  const auto addDataUpTo = [&](size_t end) {
    if (end > position) {
      pieces.push_back(data(kI8, bytes.subspan(position, end - position)));
    }
  };
  for (const Relocation &relocation : global.relocations) {
    addDataUpTo(relocation.position);
    pieces.push_back(withAddresses ? address(relocation.target) : scalar(kPtr, 0));
    position = relocation.position + target_.getDataLayout().getPointerSize();
  }
  addDataUpTo(bytes.size());
  if (pieces.size() == 1) {
    return pieces[0];
  }
  return llvm::ConstantStruct::getAnon(pieces, /*Packed=*/true);
}

void translateToLlvm(const Module &source, llvm::Module &target, LlvmFolder folder) {
  ModuleTranslator module(source, target);
  translateBodies(module, folder);
}

std::string toLlvmText(const Module &source, LlvmFolder folder) {
  llvm::LLVMContext context;
  llvm::Module target("", context);
  target.setTargetTriple(linkedTriple(kLlvmTriple));
  translateToLlvm(source, target, folder);
  return spelled(target);
}

} // namespace lockstep::oracle
