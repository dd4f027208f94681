#include "oracle/case/vector_variants.h"

#include "oracle/case/stub_body.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

using llvm::VFParamKind;

llvm::Value *laneOfArgument(llvm::IRBuilder<> &builder, llvm::Value *argument,
                            const llvm::VFParameter &parameter, llvm::Value *lane) {
  llvm::Type *type = argument->getType();
  if (parameter.ParamKind == VFParamKind::Vector) {
    return builder.CreateExtractElement(argument, lane);
  }
  // The vectoriser uses no variant with one of the other linear kinds.
  if (parameter.ParamKind != VFParamKind::OMP_Linear || !type->isIntOrPtrTy()) {
    return argument;
  }
  llvm::Value *distance = builder.CreateMul(lane, builder.getInt32(parameter.LinearStepOrPos));
  return type->isPointerTy()
             ? builder.CreatePtrAdd(argument, distance)
             : builder.CreateAdd(argument, builder.CreateSExtOrTrunc(distance, type));
}

/// The lanes of a struct are a struct of vectors.
llvm::Value *withLane(llvm::IRBuilder<> &builder, llvm::Value *lanes, llvm::Value *value,
                      llvm::Value *lane) {
  if (!value->getType()->isStructTy()) {
    return builder.CreateInsertElement(lanes, value, lane);
  }
  for (unsigned member = 0; member < value->getType()->getStructNumElements(); ++member) {
    llvm::Value *before = builder.CreateExtractValue(lanes, member);
    llvm::Value *after = withLane(builder, before, builder.CreateExtractValue(value, member), lane);
    lanes = builder.CreateInsertValue(lanes, after, member);
  }
  return lanes;
}

llvm::Value *callForLane(llvm::IRBuilder<> &builder, const VectorVariant &variant,
                         llvm::Value *lane) {
  llvm::Function &stub = *builder.GetInsertBlock()->getParent();
  const llvm::Function &scalar = *variant.scalar;
  llvm::SmallVector<llvm::Value *> arguments;
  for (const llvm::VFParameter &parameter : variant.info.Shape.Parameters) {
    if (parameter.ParamKind != VFParamKind::GlobalPredicate) {
      arguments.push_back(
          laneOfArgument(builder, stub.getArg(parameter.ParamPos), parameter, lane));
    }
  }
  llvm::CallInst *call =
      builder.CreateCall(stub.getParent()->getOrInsertFunction(
                             scalar.getName(), scalar.getFunctionType(), scalar.getAttributes()),
                         arguments);
  call->setCallingConv(scalar.getCallingConv());
  return call;
}

/// A loop, as the number of lanes may be scalable. Those that the mask leaves out are poison.
void writeLanes(const VectorVariant &variant, llvm::Function &stub) {
  const auto addBlock = [&] { return llvm::BasicBlock::Create(stub.getContext(), "", &stub); };
  llvm::IRBuilder<> builder(addBlock());
  llvm::BasicBlock *header = addBlock();
  llvm::BasicBlock *active = addBlock();
  llvm::BasicBlock *latch = addBlock();
  llvm::BasicBlock *exit = addBlock();
  llvm::Type *type = stub.getReturnType();
  llvm::Value *slot = type->isVoidTy() ? nullptr : builder.CreateAlloca(type);
  if (slot != nullptr) {
    builder.CreateStore(llvm::PoisonValue::get(type), slot);
  }
  llvm::Value *count = builder.CreateElementCount(builder.getInt32Ty(), variant.info.Shape.VF);
  builder.CreateBr(header);

  builder.SetInsertPoint(header);
  llvm::PHINode *lane = builder.CreatePHI(builder.getInt32Ty(), 2);
  lane->addIncoming(builder.getInt32(0), &stub.getEntryBlock());
  const std::optional<unsigned> mask = variant.info.getParamIndexForOptionalMask();
  builder.CreateCondBr(mask ? builder.CreateExtractElement(stub.getArg(*mask), lane)
                            : builder.getTrue(),
                       active, latch);

  builder.SetInsertPoint(active);
  llvm::Value *result = callForLane(builder, variant, lane);
  if (slot != nullptr) {
    builder.CreateStore(withLane(builder, builder.CreateLoad(type, slot), result, lane), slot);
  }
  builder.CreateBr(latch);

  builder.SetInsertPoint(latch);
  llvm::Value *next = builder.CreateAdd(lane, builder.getInt32(1));
  lane->addIncoming(next, latch);
  builder.CreateCondBr(builder.CreateICmpULT(next, count), header, exit);

  builder.SetInsertPoint(exit);
  builder.CreateRet(slot != nullptr ? builder.CreateLoad(type, slot) : nullptr);
}

bool isLaneType(llvm::Type *type) { return llvm::VectorType::isValidElementType(type); }

bool hasLanes(llvm::Type *result) {
  return result->isVoidTy() || isLaneType(result) ||
         (result->isStructTy() && llvm::all_of(result->subtypes(), isLaneType));
}

} // namespace

std::vector<VectorVariant> variantsAt(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function *scalar = call != nullptr ? call->getCalledFunction() : nullptr;
  if (scalar == nullptr) {
    return {};
  }
  std::vector<VectorVariant> variants;
  const llvm::StringRef names = call->getFnAttr(llvm::VFABI::MappingsAttrName).getValueAsString();
  for (const llvm::StringRef name : llvm::split(names, ',')) {
    const std::optional<llvm::VFInfo> info =
        llvm::VFABI::tryDemangleForVFABI(name, call->getFunctionType());
    if (!info || info->ScalarName != scalar->getName()) {
      continue;
    }
    if (const llvm::Function *vector = call->getModule()->getFunction(info->VectorName)) {
      variants.push_back({call, scalar, vector, *info});
    }
  }
  return variants;
}

std::vector<VectorVariant> variantsIn(const llvm::Module &module) {
  std::vector<VectorVariant> variants;
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      llvm::append_range(variants, variantsAt(instruction));
    }
  }
  llvm::DenseMap<const llvm::Function *, const VectorVariant *> firsts;
  llvm::DenseSet<const llvm::Function *> disputed;
  for (const VectorVariant &variant : variants) {
    const VectorVariant &first = *firsts.try_emplace(variant.vector, &variant).first->second;
    if (first.scalar != variant.scalar || first.info.Shape != variant.info.Shape) {
      disputed.insert(variant.vector);
    }
  }
  for (VectorVariant &variant : variants) {
    variant.isDisputed = disputed.contains(variant.vector);
  }
  return variants;
}

bool canHaveStub(const VectorVariant &variant) {
  const llvm::FunctionType *type = variant.scalar->getFunctionType();
  return !variant.isDisputed && variant.vector->isDeclaration() &&
         !variant.scalar->hasLocalLinkage() && hasLanes(type->getReturnType()) &&
         llvm::all_of(type->params(), isLaneType) &&
         llvm::VFABI::createFunctionType(variant.info, type) == variant.vector->getFunctionType();
}

void defineStub(const VectorVariant &variant, llvm::Module &stubs) {
  auto *stub =
      llvm::Function::Create(variant.vector->getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                             variant.vector->getName(), stubs);
  stub->setCallingConv(variant.vector->getCallingConv());
  stub->setAttributes(variant.vector->getAttributes().removeFnAttributes(stubs.getContext()));
  copyCpuAttributes(*variant.site->getFunction(), *stub);
  writeLanes(variant, *stub);
}

} // namespace lockstep::oracle
