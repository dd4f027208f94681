#include "backend/ir/try.h"
#include "generators/promise/promises.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/outline.h"
#include "oracle/case/target.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/system/linked_release.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lockstep::generators {
namespace {

/// Our `minnum` may take either of two zeros, and since release 21 LLVM's may not without `nsz`.
void leaveZerosUnordered(llvm::Module &module) {
  namespace id = llvm::Intrinsic;
  for (llvm::Function &function : module) {
    if (llvm::is_contained({id::minnum, id::maxnum, id::vector_reduce_fmin, id::vector_reduce_fmax},
                           function.getIntrinsicID())) {
      for (llvm::User *call : function.users()) {
        llvm::cast<llvm::Instruction>(call)->setHasNoSignedZeros(true);
      }
    }
  }
}

/// Edits may use such a global in ways that no register can be used, so it becomes a plain one.
void unpinRegisters(llvm::Module &module) {
  for (llvm::GlobalVariable &variable : module.globals()) {
    if (llvm::StringRef number = variable.getName(); number.consume_front(oracle::kPinnedPrefix)) {
      variable.setName("register" + number.str());
    }
  }
}

} // namespace

bool canLift(const oracle::Case &subject) {
  return !subject.calls.empty() && subject.callees.empty() &&
         llvm::none_of(subject.calls,
                       [](const oracle::Call &call) { return call.stated || call.race != 0; });
}

Result<oracle::Case> liftToLlvm(const oracle::Case &subject,
                                llvm::function_ref<void(llvm::Module &)> edit) {
  llvm::LLVMContext context;
  llvm::Module module("", context);
  module.setTargetTriple(oracle::linkedTriple(oracle::kLlvmTriple));
  oracle::translateToLlvm(subject.module, module, oracle::LlvmFolder::None);
  leaveZerosUnordered(module);
  unpinRegisters(module);
  if (edit) {
    edit(module);
  }
  oracle::Case lifted = LOCKSTEP_TRY(oracle::withModule(subject, module));
  lifted.origin = subject.origin;
  return lifted;
}

} // namespace lockstep::generators
