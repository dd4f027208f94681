#include "oracle/formats/import/putchar.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {

// Every `putc` is taken to write to stdout, as any other way to get a stream is refused.
void restorePutchar(llvm::Module &module) {
  llvm::Function *putc = module.getFunction("putc");
  llvm::GlobalVariable *stream = module.getNamedGlobal("stdout");
  const llvm::GlobalValue *own = module.getNamedValue("putchar");
  if (putc == nullptr || !putc->isDeclaration() || stream == nullptr || !stream->isDeclaration() ||
      (own != nullptr && !own->isDeclarationForLinker())) {
    return;
  }
  llvm::Type *number = llvm::Type::getInt32Ty(module.getContext());
  const auto *expected = llvm::FunctionType::get(number, {number, stream->getType()}, false);
  const llvm::FunctionCallee putchar = module.getOrInsertFunction("putchar", number, number);
  for (llvm::User *user : llvm::make_early_inc_range(putc->users())) {
    auto *call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getFunctionType() == expected &&
        call->getCalledOperand() == putc && !call->hasArgument(putc)) {
      call->replaceAllUsesWith(
          llvm::CallInst::Create(putchar, call->getArgOperand(0), "", call->getIterator()));
      call->eraseFromParent();
    }
  }
  for (llvm::User *user : llvm::make_early_inc_range(stream->users())) {
    if (auto *load = llvm::dyn_cast<llvm::LoadInst>(user);
        load != nullptr && load->getType() == stream->getType()) {
      // Any pointer but null will do: nothing is left that could look behind it.
      load->replaceAllUsesWith(
          llvm::ConstantExpr::getIntToPtr(llvm::ConstantInt::get(number, 1), load->getType()));
      load->eraseFromParent();
    }
  }
}

} // namespace lockstep::oracle
