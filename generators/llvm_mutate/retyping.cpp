#include "generators/llvm_mutate/retyping.h"

#include "generators/llvm_mutate/operation.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace lockstep::generators {
namespace {

llvm::Constant *carryScalar(llvm::Constant *lane, llvm::Type *type) {
  if (lane->getType() == type) {
    return lane;
  }
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(lane)) {
    return scalarConstant(type, carryLandmark(integer->getValue(), type->getIntegerBitWidth()));
  }
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(lane)) {
    return scalarConstant(type, convertFloat(real->getValueAPF(), type->getFltSemantics()));
  }
  return llvm::PoisonValue::get(type);
}

/// An index or an immediate, whose type has nothing to do with that of the data.
bool keepsItsType(const llvm::Use &operand) {
  const llvm::User *user = operand.getUser();
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user)) {
    return !call->isArgOperand(&operand) ||
           call->paramHasAttr(operand.getOperandNo(), llvm::Attribute::ImmArg);
  }
  const bool isLast = operand.getOperandNo() + 1 == user->getNumOperands();
  return llvm::isa<llvm::GetElementPtrInst, llvm::AllocaInst>(user) ||
         (isLast && llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(user));
}

/// An extension may have become a truncation, or no cast at all.
llvm::Value *repairCast(llvm::CastInst &cast) {
  llvm::Value *source = cast.getOperand(0);
  if (llvm::CastInst::castIsValid(cast.getOpcode(), source, cast.getType())) {
    return &cast;
  }
  PlainBuilder builder(&cast);
  llvm::Value *repaired = nullptr;
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(cast)) {
    repaired = builder.CreateIntCast(source, cast.getType(), llvm::isa<llvm::SExtInst>(cast));
  } else if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(cast)) {
    repaired = builder.CreateFPCast(source, cast.getType());
  } else {
    return nullptr;
  }
  supersede(cast, repaired);
  return repaired;
}

llvm::Value *repairCall(llvm::CallBase &call, const Draft &draft) {
  const auto types =
      llvm::map_to_vector(call.args(), [](const llvm::Use &each) { return each->getType(); });
  const llvm::FunctionType *old = call.getFunctionType();
  if (call.getType() == old->getReturnType() &&
      llvm::equal(old->params(), llvm::ArrayRef(types).take_front(old->getNumParams()))) {
    return &call;
  }
  const llvm::Function *callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration()) {
    return nullptr;
  }
  auto *type = llvm::FunctionType::get(call.getType(), types, false);
  llvm::FunctionCallee successor =
      callee->isIntrinsic()
          ? declareIntrinsic(*draft.function().getParent(), callee->getIntrinsicID(), type)
          : draft.declare(callee->getName(), type);
  if (!successor) {
    return nullptr;
  }
  call.setCalledFunction(successor);
  call.setCallingConv(llvm::CallingConv::C);
  call.setAttributes({});
  return &call;
}

} // namespace

llvm::Type *Retyping::apply(llvm::Type *type) const {
  if (auto *structure = llvm::dyn_cast<llvm::StructType>(type);
      structure != nullptr && structure->isLiteral()) {
    const auto members =
        llvm::map_to_vector(structure->elements(), [&](llvm::Type *each) { return apply(each); });
    return llvm::StructType::get(type->getContext(), members, structure->isPacked());
  }
  if (!isNumeric(type)) {
    return type;
  }
  llvm::Type *scalar = type->getScalarType() == from ? to : type->getScalarType();
  if (!lanes) {
    return type->getWithNewType(scalar);
  }
  return *lanes == 0 ? scalar : llvm::FixedVectorType::get(scalar, *lanes);
}

llvm::Constant *Retyping::apply(llvm::Constant *constant) const {
  llvm::Type *type = apply(constant->getType());
  if (type == constant->getType()) {
    return constant;
  }
  if (llvm::isa<llvm::UndefValue>(constant)) {
    return llvm::PoisonValue::get(type);
  }
  const llvm::SmallVector<llvm::Constant *> old = lanesOf(constant);
  if (old.empty() || !isNumeric(type)) {
    return nullptr;
  }
  llvm::SmallVector<llvm::Constant *> carried(lanes ? std::max(*lanes, 1U) : old.size());
  for (size_t lane = 0; lane < carried.size(); ++lane) {
    carried[lane] = carryScalar(old[lane % old.size()], type->getScalarType());
  }
  return constantFromLanes(type, carried);
}

llvm::Value *Retyping::apply(llvm::Instruction &instruction, const Draft &draft) const {
  for (llvm::Use &operand : instruction.operands()) {
    auto *constant = llvm::dyn_cast<llvm::Constant>(operand.get());
    if (constant == nullptr || keepsItsType(operand)) {
      continue;
    }
    llvm::Constant *carried = apply(constant);
    if (carried == nullptr) {
      return nullptr;
    }
    operand.set(carried);
  }
  instruction.setMetadata(llvm::LLVMContext::MD_range, nullptr);
  if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    slot->setAllocatedType(apply(slot->getAllocatedType()));
  } else if (auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
             address != nullptr && address->getNumIndices() == 1) {
    address->setSourceElementType(apply(address->getSourceElementType()));
    address->setResultElementType(address->getSourceElementType());
  } else if (auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
    for (const auto &each : choice->cases()) {
      each.setValue(llvm::cast<llvm::ConstantInt>(apply(each.getCaseValue())));
    }
  } else if (auto *cast = llvm::dyn_cast<llvm::CastInst>(&instruction)) {
    return repairCast(*cast);
  } else if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    return repairCall(*call, draft);
  }
  return &instruction;
}

} // namespace lockstep::generators
