#include "oracle/formats/llvm_program.h"

#include "backend/ir/body.h"
#include "oracle/formats/harness/private_globals.h"
#include "oracle/formats/harness/self_check.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

// The checks are written in our own IR, against stand-ins for the module's symbols, and translated.
namespace lockstep::oracle {
namespace {

class StandIns {
public:
  std::string nameFor(llvm::GlobalValue &symbol) {
    symbols_.push_back(&symbol);
    return nameAt(symbols_.size() - 1);
  }

  void replaceIn(llvm::Module &module) const {
    for (const auto [index, symbol] : llvm::enumerate(symbols_)) {
      llvm::GlobalValue *standIn = module.getNamedValue(nameAt(index));
      standIn->replaceAllUsesWith(
          llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(symbol, standIn->getType()));
      standIn->eraseFromParent();
    }
  }

private:
  static std::string nameAt(size_t index) { return fmt::format("lockstep.stand.in.{}", index); }

  std::vector<llvm::GlobalValue *> symbols_;
};

Harness harnessOfStandIns(const Case &subject, const LlvmHarness &harness, StandIns &standIns) {
  Harness own;
  for (const GlobalId id : ir::globalsOf(subject.module)) {
    own.module.addGlobal(
        {.name = standIns.nameFor(harness.symbolAt({.global = id})), .bytes = {0}});
  }
  for (const FunctionId id : ir::functionsOf(subject.module)) {
    own.module.addFunction(standIns.nameFor(harness.symbolAt({.function = id})), {});
  }
  for (llvm::Function *entry : harness.entries()) {
    own.entries.push_back(entry != nullptr ? own.module.addFunction(standIns.nameFor(*entry),
                                                                    {.params = {kPtr, kPtr}})
                                           : FunctionId());
  }
  return own;
}

/// An optimiser may look neither into a stub nor at what an external global holds.
void hideFromOptimizer(llvm::Module &stubs) {
  for (llvm::GlobalObject &symbol : stubs.global_objects()) {
    if (!symbol.isDeclaration() && !symbol.hasLocalLinkage()) {
      symbol.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    }
  }
}

} // namespace

void addSelfCheck(const Case &subject, LlvmHarness &harness, const Target &target) {
  llvm::Module &module = harness.module();
  harness.addEntries();
  if (llvm::GlobalValue *own = module.getNamedValue("main")) {
    harness.rename(*own, "main.original");
  }
  StandIns standIns;
  Harness checks = harnessOfStandIns(subject, harness, standIns);
  const auto wantsHandler = [](const llvm::Module &each) {
    const llvm::Function *handler = each.getFunction(kExitHandler);
    return handler != nullptr && handler->isDeclaration();
  };
  const bool definesHandler = wantsHandler(module) || wantsHandler(harness.stubs());
  if (definesHandler) {
    declareHostFunction(checks.module, kExitHandler);
  }
  Case checked = subject;
  for (Call &call : checked.calls) {
    if (call.stated) {
      forgetGlobals(subject.module, privateGlobalsOf(subject), *call.stated);
    }
  }
  addCheckingMain(checked, checks, target);

  llvm::Function *declared = definesHandler ? module.getFunction(kExitHandler) : nullptr;
  if (declared != nullptr) {
    declared->setName("");
  }
  translateToLlvm(checks.module, module, LlvmFolder::None);
  standIns.replaceIn(module);
  if (declared != nullptr) {
    declared->replaceAllUsesWith(module.getFunction(kExitHandler));
    declared->eraseFromParent();
  }
  hideFromOptimizer(harness.stubs());
  harness.joinStubs();
}

} // namespace lockstep::oracle
