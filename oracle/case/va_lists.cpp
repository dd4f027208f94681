#include "oracle/case/va_lists.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

bool handlesList(const llvm::User *user) {
  return llvm::isa<llvm::VAArgInst, llvm::VAStartInst, llvm::VACopyInst, llvm::VAEndInst>(user);
}

bool isOpaqueList(const llvm::Value *list) {
  return llvm::isa<llvm::AllocaInst>(list) &&
         llvm::all_of(list->users(), [](const llvm::User *user) {
           return handlesList(user) || llvm::isa<llvm::LifetimeIntrinsic>(user);
         });
}

bool keepsListOpaque(const llvm::Instruction &instruction) {
  if (!handlesList(&instruction)) {
    return true;
  }
  if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    return llvm::all_of(call->args(), isOpaqueList);
  }
  const llvm::Type *type = instruction.getType();
  return isOpaqueList(instruction.getOperand(0)) &&
         (type->isIntegerTy(32) || type->isIntegerTy(64) || type->isDoubleTy() ||
          type->isPointerTy());
}

} // namespace

bool hasOpaqueVaLists(const llvm::Module &module) {
  return llvm::all_of(module, [](const llvm::Function &function) {
    return llvm::all_of(llvm::instructions(function), keepsListOpaque);
  });
}

} // namespace lockstep::oracle
