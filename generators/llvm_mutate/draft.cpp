#include "generators/llvm_mutate/draft.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <vector>

namespace lockstep::generators {
namespace {

/// A function with more is too hard to find inputs for.
constexpr unsigned kMostParameters = 8;

bool isReplaceable(const llvm::Use &operand) {
  const auto *user = llvm::cast<llvm::Instruction>(operand.getUser());
  const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
  const bool isValue = isNumeric(operand->getType()) || operand->getType()->isPointerTy();
  return isValue && (call == nullptr || call->isArgOperand(&operand)) &&
         !user->isLifetimeStartOrEnd() && !placeOf(operand)->isEHPad() &&
         llvm::canReplaceOperandWithVariable(user, operand.getOperandNo());
}

} // namespace

Draft::Draft(llvm::Function &function, Random &random, const llvm::Function &donor)
    : function_(&function), random_(random), donor_(donor) {
  numbers_.remember(function);
}

llvm::Instruction *
Draft::pickInstruction(llvm::function_ref<bool(const llvm::Instruction &)> isWanted) {
  std::vector<llvm::Instruction *> wanted;
  for (llvm::Instruction &instruction : llvm::instructions(*function_)) {
    if (isWanted(instruction)) {
      wanted.push_back(&instruction);
    }
  }
  return wanted.empty() ? nullptr : random_.pick(wanted);
}

std::vector<llvm::Use *> Draft::operands(llvm::function_ref<bool(const llvm::Use &)> isWanted) {
  std::vector<llvm::Use *> wanted;
  for (llvm::Instruction &instruction : llvm::instructions(*function_)) {
    for (llvm::Use &operand : instruction.operands()) {
      if (isReplaceable(operand) && isWanted(operand)) {
        wanted.push_back(&operand);
      }
    }
  }
  return wanted;
}

llvm::Use *Draft::pickOperand(llvm::function_ref<bool(const llvm::Use &)> isWanted) {
  const std::vector<llvm::Use *> wanted = operands(isWanted);
  return wanted.empty() ? nullptr : random_.pick(wanted);
}

llvm::Use *Draft::pickNumericOperand() {
  return pickOperand([](const llvm::Use &operand) { return isNumeric(operand->getType()); });
}

llvm::Constant *Draft::drawConstant(llvm::Type *type) {
  if (!isNumeric(type)) {
    return llvm::Constant::getNullValue(type);
  }
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  llvm::SmallVector<llvm::Constant *> lanes(
      vector != nullptr && random_.oneIn(4) ? vector->getNumElements() : 1);
  for (llvm::Constant *&lane : lanes) {
    lane = scalarConstant(type, numbers_.draw(random_, type));
  }
  return constantFromLanes(type, lanes);
}

llvm::Value *Draft::pickStandIn(llvm::Type *type, const llvm::Instruction &place) {
  if (isNumeric(type) && random_.oneIn(3)) {
    return drawConstant(type);
  }
  std::vector<llvm::Value *> values;
  for (llvm::Argument &argument : function_->args()) {
    if (argument.getType() == type) {
      values.push_back(&argument);
    }
  }
  const llvm::DominatorTree tree(*function_);
  for (llvm::Instruction &instruction : llvm::instructions(*function_)) {
    if (instruction.getType() == type && tree.dominates(&instruction, &place)) {
      values.push_back(&instruction);
    }
  }
  if (function_->arg_size() < kMostParameters && random_.oneIn(values.empty() ? 2 : 4)) {
    return addParameter(type);
  }
  return values.empty() ? drawConstant(type) : random_.pick(values);
}

void Draft::changeSignature(llvm::FunctionType *type) {
  llvm::Function *old = function_;
  function_ =
      llvm::Function::Create(type, old->getLinkage(), old->getAddressSpace(), "", old->getParent());
  function_->copyAttributesFrom(old);
  function_->takeName(old);
  function_->splice(function_->begin(), old);
  for (llvm::Argument &argument : old->args()) {
    llvm::Argument *successor = function_->getArg(argument.getArgNo());
    successor->takeName(&argument);
    argument.mutateType(successor->getType());
    argument.replaceAllUsesWith(successor);
  }
  old->replaceAllUsesWith(function_);
  old->eraseFromParent();
}

llvm::Value *Draft::addParameter(llvm::Type *type) {
  return newParameters_.emplace_back(std::make_unique<llvm::Argument>(type)).get();
}

llvm::Function &Draft::finish() {
  for (const std::unique_ptr<llvm::Argument> &standIn : std::exchange(newParameters_, {})) {
    llvm::SmallVector<llvm::Type *> parameters(function_->getFunctionType()->params());
    parameters.push_back(standIn->getType());
    changeSignature(
        llvm::FunctionType::get(function_->getReturnType(), parameters, function_->isVarArg()));
    llvm::Argument *argument = function_->getArg(parameters.size() - 1);
    argument->setName("arg");
    standIn->replaceAllUsesWith(argument);
  }
  return *function_;
}

llvm::FunctionCallee Draft::declare(llvm::StringRef stem, llvm::FunctionType *type) const {
  llvm::Module &module = *function_->getParent();
  const std::string prefix = stem.split('.').first.str() + ".v";
  for (llvm::Function &each : module) {
    if (each.isDeclaration() && each.getFunctionType() == type &&
        each.getName().starts_with(prefix)) {
      return &each;
    }
  }
  return llvm::Function::Create(type, llvm::Function::ExternalLinkage, prefix, module);
}

llvm::Instruction *placeOf(const llvm::Use &operand) {
  if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(operand.getUser())) {
    return phi->getIncomingBlock(operand)->getTerminator();
  }
  return llvm::cast<llvm::Instruction>(operand.getUser());
}

void supersede(llvm::Instruction &instruction, llvm::Value *value) {
  if (llvm::isa<llvm::Instruction>(value) && !value->hasName()) {
    value->takeName(&instruction);
  }
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

} // namespace lockstep::generators
