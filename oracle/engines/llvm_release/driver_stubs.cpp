#include "oracle/engines/llvm_release/driver_stubs.h"

#include "oracle/reference/host/host.h"

#include <llvm/IR/IRBuilder.h>

namespace lockstep::oracle {
namespace {

void defineForwarder(llvm::Module &stubs, const std::string &name, llvm::FunctionType *type) {
  auto &forwarder = *llvm::cast<llvm::Function>(stubs.getOrInsertFunction(name, type).getCallee());
  if (!forwarder.isDeclaration()) {
    return;
  }
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(stubs.getContext(), "", &forwarder));
  const llvm::SmallVector<llvm::Value *> arguments(llvm::make_pointer_range(forwarder.args()));
  llvm::CallInst *call = builder.CreateCall(
      stubs.getOrInsertFunction(driverName(name), forwarder.getFunctionType()), arguments);
  // Only this passes the extra arguments on.
  if (forwarder.isVarArg()) {
    call->setTailCallKind(llvm::CallInst::TCK_MustTail);
  }
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

} // namespace

void forwardToDriver(LlvmHarness &harness) {
  llvm::Module &stubs = harness.stubs();
  for (const HostFunction &host : hostFunctions()) {
    const std::string name(host.name);
    for (const llvm::Module *user : {&harness.module(), &stubs}) {
      const llvm::Function *declared = user->getFunction(name);
      if (driverName(name) != name && declared != nullptr && declared->isDeclaration() &&
          !declared->use_empty()) {
        defineForwarder(stubs, name, declared->getFunctionType());
      }
    }
  }
  // The optimiser turns some calls of `printf` into these.
  if (stubs.getFunction("printf") != nullptr) {
    llvm::IRBuilder<> builder(stubs.getContext());
    llvm::Type *number = builder.getInt32Ty();
    defineForwarder(stubs, "puts", llvm::FunctionType::get(number, builder.getPtrTy(), false));
    defineForwarder(stubs, "putchar", llvm::FunctionType::get(number, number, false));
  }
}

} // namespace lockstep::oracle
