#include "fuzz/blame/bare_module.h"

#include "fuzz/text/listings.h"
#include "oracle/case/entries.h"
#include "oracle/case/llvm_case.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/judge/state_answers.h"

#include <llvm/IR/Module.h>

namespace lockstep::fuzz {
namespace {

llvm::GlobalVariable *addressTableIn(llvm::Module &module) {
  for (llvm::GlobalVariable &variable : module.globals()) {
    if (variable.getName().starts_with("lockstep") && variable.getName().ends_with("addresses") &&
        variable.use_empty()) {
      return &variable;
    }
  }
  return nullptr;
}

bool namesLocalSymbol(const llvm::User &constant) {
  if (const auto *symbol = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
    return symbol->isDiscardableIfUnused();
  }
  return llvm::any_of(constant.operand_values(), [](const llvm::Value *part) {
    return namesLocalSymbol(*llvm::cast<llvm::User>(part));
  });
}

/// `opt` writes the target of its flags into the module, but a case is moved there by its engine.
void undoRetargeting(const llvm::Module &before, llvm::Module &after) {
  if (after.getTargetTriple() == before.getTargetTriple()) {
    return;
  }
  after.setTargetTriple(before.getTargetTriple());
  after.setDataLayout(before.getDataLayout());
  for (llvm::Function &function : after) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
}

} // namespace

oracle::ReadModule bareModuleOf(const oracle::Case &subject) {
  oracle::ReadModule bare;
  if (subject.llvm) {
    bare.module = oracle::harnessToInterpret(subject, *bare.context).release();
  } else {
    Module module = subject.module;
    module.addGlobal(oracle::addressTableFor(subject));
    bare.module = std::make_unique<llvm::Module>("", *bare.context);
    oracle::translateToLlvm(oracle::renameReserved(module).value_or(module), *bare.module,
                            oracle::LlvmFolder::None);
  }
  if (llvm::GlobalVariable *table = addressTableIn(*bare.module);
      table != nullptr && !namesLocalSymbol(*table->getInitializer())) {
    table->eraseFromParent();
  }
  return bare;
}

std::string bareTextOf(llvm::Module &module, oracle::LlvmDialect dialect) {
  // LLVM's reader supplies these, and each release has its own.
  for (llvm::Function &function : module) {
    if (function.isIntrinsic()) {
      function.setAttributes({});
    }
  }
  return withoutFileNames(oracle::toLlvmText(module, dialect).value_or(""));
}

std::optional<oracle::Case> caseFromBare(const oracle::Case &before, llvm::Module &module,
                                         const oracle::ReferenceLimits &limits) {
  if (llvm::GlobalVariable *table = addressTableIn(module)) {
    table->eraseFromParent();
  }
  module.setSourceFileName("");
  undoRetargeting(*bareModuleOf(before).module, module);
  Result<oracle::Case> subject = oracle::withModule(before, module);
  if (!subject) {
    return std::nullopt;
  }
  oracle::stateAnswers(*subject, oracle::answerDefinedCalls(*subject, limits));
  return subject->calls.empty() ? std::nullopt : std::optional(*std::move(subject));
}

} // namespace lockstep::fuzz
