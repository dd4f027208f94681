#include "oracle/formats/llvm_dialect.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_source.h"
#include "oracle/formats/harness/llvm_harness.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/formats/llvm_downgrade.h"
#include "oracle/formats/target_calls.h"
#include "oracle/formats/typed_pointers.h"
#include "oracle/system/linked_release.h"
#include "oracle/system/spelled.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

Result<std::string> printDowngraded(llvm::Module &module, LlvmDialect dialect) {
  Result<std::string> text =
      dialect.typedPointers ? printWithTypedPointers(module) : spelled(module);
  if (text) {
    *text = respellFor(*text, dialect.release);
  }
  return text;
}

} // namespace

Result<std::string> toLlvmText(llvm::Module &module, LlvmDialect dialect) {
  downgrade(module, dialect.release);
  return printDowngraded(module, dialect);
}

Result<std::string> toLlvmText(const Module &module, LlvmDialect dialect) {
  llvm::LLVMContext context;
  llvm::Module target("", context);
  if (!dialect.target->isHost()) {
    target.setTargetTriple(linkedTriple(dialect.target->triple));
    target.setDataLayout(destinationOf(*dialect.target, dialect.release).dataLayout);
  }
  translateToLlvm(module, target, LlvmFolder::None);
  LOCKSTEP_TRY(adaptCalls(target, *dialect.target));
  return toLlvmText(target, dialect);
}

Result<std::string> toLlvmText(const LlvmSource &source, LlvmHarness &harness,
                               LlvmDialect dialect) {
  // An older release wants each intrinsic declared, under its full name.
  const bool declaresAll = dialect.release >= LLVM_VERSION_MAJOR ||
                           llvm::all_of(source.module(), [&](const llvm::Function &function) {
                             return source.lineOf(function) != 0;
                           });
  if (!downgrade(harness.module(), dialect.release) && declaresAll && !dialect.typedPointers &&
      !mayBeTooNew(source.text(), dialect.release)) {
    if (std::optional<std::string> own = harness.ownText()) {
      return *std::move(own);
    }
  }
  return printDowngraded(harness.module(), dialect);
}

} // namespace lockstep::oracle
