#include "fuzz/triage/llvm_shape.h"

#include "backend/ir/body.h"
#include "oracle/case/llvm_source.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <set>

namespace lockstep::fuzz {

std::optional<Module> importedCode(const oracle::Case &subject) {
  Result<oracle::Case> imported =
      oracle::importCase({.module = subject.module, .llvm = subject.llvm});
  if (!imported) {
    return std::nullopt;
  }
  Module &module = imported->module;
  // Few modules say `dso_local`, so its absence says nothing of their bug.
  for (const GlobalId id : ir::globalsOf(module)) {
    module.global(id).dsoLocal = true;
  }
  for (const FunctionId id : ir::functionsOf(module)) {
    module.function(id).dsoLocal = true;
    if (subject.llvm->stubs().getFunction(module.function(id).name) != nullptr) {
      module.body(id) = ir::Body();
    }
  }
  return std::move(module);
}

std::string listLlvmOps(const oracle::Case &subject) {
  std::set<std::string> ops;
  for (const llvm::Function &function : subject.llvm->module()) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
        ops.insert(call->getCalledFunction()->getName().str());
      } else if (instruction.getType()->isVoidTy()) {
        ops.insert(instruction.getOpcodeName());
      } else {
        ops.insert(fmt::format("{} {}", instruction.getOpcodeName(),
                               oracle::spelled(*instruction.getType())));
      }
    }
  }
  // Every function ends, so that says nothing unless it is all there is.
  if (ops.size() > 1) {
    ops.erase("ret");
  }
  return fmt::to_string(fmt::join(ops, ", "));
}

} // namespace lockstep::fuzz
