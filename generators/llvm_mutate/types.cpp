#include "generators/llvm_mutate/edits.h"
#include "generators/llvm_mutate/retyping.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>

namespace lockstep::generators::edits {
namespace {

/// Whether it means the same with another number of lanes.
bool isLanewise(const llvm::Instruction &instruction) {
  if (instruction.isTerminator()) {
    return llvm::isa<llvm::ReturnInst>(instruction) ||
           (llvm::isa<llvm::BranchInst>(instruction) && instruction.getNumSuccessors() == 1);
  }
  const auto isPointer = [](const llvm::Value *value) {
    return value->getType()->isPtrOrPtrVectorTy();
  };
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::CallInst>(instruction)) {
    return !instruction.isAtomic();
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::SelectInst, llvm::FreezeInst, llvm::PHINode, llvm::ExtractValueInst>(
             instruction) &&
         !isPointer(&instruction) && llvm::none_of(instruction.operands(), isPointer);
}

/// Narrow widths come up most, since nearly all their values can be tried.
llvm::Type *drawLikeScalar(Random &random, llvm::Type *old) {
  llvm::LLVMContext &context = old->getContext();
  if (old->isFloatingPointTy()) {
    llvm::Type *exotic =
        random.pick({llvm::Type::getBFloatTy(context), llvm::Type::getFP128Ty(context), old});
    return random.pick({llvm::Type::getHalfTy(context), llvm::Type::getFloatTy(context),
                        llvm::Type::getDoubleTy(context), exotic});
  }
  const unsigned tiny = random.between(1, kBitsPerByte);
  const unsigned odd = random.between(2, kMaxIntegerBits + 2);
  const unsigned usual = random.pick({8U, 16U, 32U, 64U, 128U});
  return llvm::Type::getIntNTy(context, random.pick({tiny, tiny, kBitsPerByte, odd, usual}));
}

/// Drops the attributes that depend on a type, where the type changes.
void retypeSignature(Draft &draft, const Retyping &retyping) {
  llvm::Function &function = draft.function();
  const llvm::ArrayRef<llvm::Type *> old = function.getFunctionType()->subtypes();
  const auto types =
      llvm::map_to_vector(old, [&](llvm::Type *type) { return retyping.apply(type); });
  for (unsigned index = 0; index < old.size(); ++index) {
    for (const auto kind : {llvm::Attribute::Range, llvm::Attribute::ZExt, llvm::Attribute::SExt}) {
      if (types[index] != old[index]) {
        function.removeAttributeAtIndex(index, kind);
      }
    }
  }
  draft.changeSignature(llvm::FunctionType::get(types.front(), llvm::ArrayRef(types).drop_front(),
                                                function.isVarArg()));
}

bool retypeAll(Draft &draft, const Retyping &retyping) {
  retypeSignature(draft, retyping);
  for (llvm::Instruction &instruction : llvm::instructions(draft.function())) {
    instruction.mutateType(retyping.apply(instruction.getType()));
  }
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(draft.function()))) {
    if (retyping.apply(instruction, draft) == nullptr) {
      return false;
    }
  }
  return true;
}

} // namespace

bool changeScalarType(Draft &draft) {
  // A condition must stay one bit wide.
  const llvm::Use *operand = draft.pickOperand([](const llvm::Use &each) {
    return isNumeric(each->getType()) && !each->getType()->isIntOrIntVectorTy(1);
  });
  if (operand == nullptr) {
    return false;
  }
  llvm::Type *from = operand->get()->getType()->getScalarType();
  llvm::Type *to = drawLikeScalar(draft.random(), from);
  return to != from && retypeAll(draft, {.from = from, .to = to});
}

bool changeLaneCount(Draft &draft) {
  return llvm::all_of(llvm::instructions(draft.function()), isLanewise) &&
         retypeAll(draft, {.lanes = draft.random().pick({0U, 1U, 2U, 2U, 2U, 3U, 4U})});
}

} // namespace lockstep::generators::edits
