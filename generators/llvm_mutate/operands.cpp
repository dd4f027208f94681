#include "generators/llvm_mutate/edits.h"

namespace lockstep::generators::edits {
namespace {

bool isEffect(const llvm::Instruction &instruction) {
  return instruction.mayReadOrWriteMemory() && !instruction.isTerminator() &&
         !instruction.isEHPad();
}

} // namespace

bool swapOperands(Draft &draft) {
  const auto isFork = [](const llvm::Instruction &each) {
    return llvm::isa<llvm::BranchInst>(each) && each.getNumSuccessors() == 2;
  };
  if (llvm::Instruction *fork = draft.random().oneIn(4) ? draft.pickInstruction(isFork) : nullptr) {
    llvm::cast<llvm::BranchInst>(fork)->swapSuccessors();
    return true;
  }
  llvm::Use *second = draft.pickOperand([](const llvm::Use &each) {
    const unsigned index = each.getOperandNo();
    return index > 0 && each.getUser()->getOperand(index - 1)->getType() == each->getType();
  });
  if (second == nullptr) {
    return false;
  }
  auto *compare = llvm::dyn_cast<llvm::CmpInst>(second->getUser());
  if (compare != nullptr && draft.random().oneIn(2)) {
    // The same meaning in another form, which a fold must match too.
    compare->swapOperands();
  } else {
    llvm::Use &first = second->getUser()->getOperandUse(second->getOperandNo() - 1);
    llvm::Value *wasFirst = first.get();
    first.set(second->get());
    second->set(wasFirst);
  }
  return true;
}

bool replaceOperand(Draft &draft) {
  llvm::Use *operand = draft.pickOperand([](const llvm::Use &) { return true; });
  if (operand == nullptr) {
    return false;
  }
  operand->set(draft.pickStandIn(operand->get()->getType(), *placeOf(*operand)));
  return true;
}

/// Makes a constant a variable or a variable a constant, wherever a fold asks for the same value.
bool replaceEverywhere(Draft &draft) {
  const llvm::Use *chosen = draft.pickNumericOperand();
  if (chosen == nullptr) {
    return false;
  }
  const llvm::Value *old = chosen->get();
  const bool becomesConstant = !llvm::isa<llvm::Constant>(old) && !draft.random().oneIn(4);
  llvm::Value *successor =
      becomesConstant ? draft.drawConstant(old->getType()) : draft.addParameter(old->getType());
  for (llvm::Use *operand : draft.operands([&](const llvm::Use &each) { return each == old; })) {
    operand->set(successor);
  }
  return true;
}

bool addUse(Draft &draft) {
  const llvm::Use *operand = draft.pickOperand([](const llvm::Use &each) {
    return llvm::isa<llvm::Instruction>(each.get()) && isNumeric(each->getType());
  });
  if (operand == nullptr) {
    return false;
  }
  llvm::Value *value = operand->get();
  PlainBuilder builder(placeOf(*operand));
  auto *type = llvm::FunctionType::get(builder.getVoidTy(), value->getType(), false);
  builder.CreateCall(draft.declare("use", type), value);
  return true;
}

bool removeEffect(Draft &draft) {
  llvm::Instruction *effect = draft.pickInstruction(
      [](const llvm::Instruction &each) { return isEffect(each) && each.use_empty(); });
  if (effect != nullptr) {
    effect->eraseFromParent();
  }
  return effect != nullptr;
}

/// Moves or repeats an access or a call, to just before another.
bool moveEffect(Draft &draft) {
  llvm::Instruction *effect = draft.pickInstruction(isEffect);
  llvm::Instruction *place = draft.pickInstruction([&](const llvm::Instruction &each) {
    return &each != effect && (isEffect(each) || each.isTerminator()) && !each.isEHPad();
  });
  if (effect == nullptr || place == nullptr) {
    return false;
  }
  if (effect->use_empty() && draft.random().oneIn(2)) {
    PlainBuilder(place).Insert(effect->clone());
  } else {
    effect->moveBefore(*place->getParent(), place->getIterator());
  }
  return true;
}

} // namespace lockstep::generators::edits
