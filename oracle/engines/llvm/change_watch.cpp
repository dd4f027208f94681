#include "oracle/engines/llvm/change_watch.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/StructuralHash.h>

namespace lockstep::oracle {
namespace {

uint64_t detailedHashOf(const llvm::Function &function) {
  return llvm::StructuralHash(function, /*DetailedHash=*/true);
}

/// Null for a unit that is larger than a function.
const llvm::Function *functionOfUnit(const llvm::Any &unit) {
  if (const auto *loop = llvm::any_cast<const llvm::Loop *>(&unit)) {
    return (*loop)->getHeader()->getParent();
  }
  const auto *function = llvm::any_cast<const llvm::Function *>(&unit);
  return function != nullptr ? *function : nullptr;
}

/// A declared function may call back what it is given.
bool mayRunOtherCode(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic;
}

} // namespace

void ChangeWatch::begin(const llvm::Module &module, llvm::PassInstrumentationCallbacks &callbacks) {
  for (const llvm::Function &function : module) {
    if (!function.isDeclaration()) {
      hashes_[function.getName()] = detailedHashOf(function);
    }
  }
  callbacks.registerAfterPassCallback(
      [this](llvm::StringRef pass, const llvm::Any &unit, const llvm::PreservedAnalyses &kept) {
        const llvm::Function *function = functionOfUnit(unit);
        if (kept.areAllPreserved()) {
          return;
        }
        if (function != nullptr) {
          hashes_.erase(function->getName());
        } else if (!pass.ends_with("ModuleToFunctionPassAdaptor")) {
          hashes_.clear();
        }
      });
  callbacks.registerAfterPassInvalidatedCallback(
      [this](llvm::StringRef, const llvm::PreservedAnalyses &) { hashes_.clear(); });
}

bool ChangeWatch::isLeftAlone(const llvm::Function &function) const {
  const auto found = hashes_.find(function.getName());
  return found != hashes_.end() && found->second == detailedHashOf(function) &&
         llvm::none_of(llvm::instructions(function), mayRunOtherCode);
}

} // namespace lockstep::oracle
