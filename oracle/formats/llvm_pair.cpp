#include "oracle/formats/llvm_pair.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/case/outline.h"
#include "oracle/formats/harness/llvm_harness.h"
#include "oracle/system/spelled.h"

#include <llvm/Linker/Linker.h>

namespace lockstep::oracle {
namespace {

void takeOutTable(llvm::Module &module) {
  if (llvm::GlobalVariable *table = module.getNamedGlobal(kAddressTable)) {
    table->eraseFromParent();
  }
}

Result<void> renameTo(llvm::Module &module, std::string_view function, const std::string &name) {
  llvm::Function *found = module.getFunction(function);
  if (found == nullptr) {
    return fail("the optimiser lost the function");
  }
  for (const char *reserved : {"src", "tgt"}) {
    if (llvm::GlobalValue *holder = module.getNamedValue(reserved);
        holder != nullptr && holder != found) {
      holder->setName(reserved + llvm::Twine(".original"));
    }
  }
  found->setName(name);
  found->setLinkage(llvm::GlobalValue::ExternalLinkage);
  return {};
}

/// Makes `target` declare the globals that `source` has too, and keep its functions apart.
void shareGlobals(llvm::Module &source, llvm::Module &target) {
  for (llvm::GlobalVariable &variable : target.globals()) {
    llvm::GlobalVariable *twin = source.getNamedGlobal(variable.getName());
    if (twin == nullptr || storageSize(*twin) != storageSize(variable)) {
      continue;
    }
    // The optimiser may have aligned it further.
    if (variable.getAlign().valueOrOne() > twin->getAlign().valueOrOne()) {
      twin->setAlignment(variable.getAlign());
    }
    twin->setLinkage(llvm::GlobalValue::ExternalLinkage);
    variable.setInitializer(nullptr);
    variable.setComdat(nullptr);
    variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  for (llvm::Function &function : target) {
    function.setComdat(nullptr);
    if (!function.isDeclaration() && function.getName() != "tgt") {
      function.setName(function.getName() + ".tgt");
    }
  }
}

} // namespace

Result<std::string> formatPair(std::string_view before, std::string_view after,
                               std::string_view function) {
  const ReadModule source = LOCKSTEP_TRY(readLlvm(before, Lines::Unknown));
  const ReadModule optimized = LOCKSTEP_TRY(readLlvm(after, Lines::Unknown));
  std::unique_ptr<llvm::Module> target = readLlvmAgain(spelled(*optimized.module), *source.context);
  target->setTargetTriple(source.module->getTargetTriple());
  target->setDataLayout(source.module->getDataLayout());
  if (llvm::NamedMDNode *flags = target->getModuleFlagsMetadata()) {
    target->eraseNamedMetadata(flags);
  }
  takeOutTable(*source.module);
  takeOutTable(*target);
  LOCKSTEP_TRY(renameTo(*source.module, function, "src"));
  LOCKSTEP_TRY(renameTo(*target, function, "tgt"));
  shareGlobals(*source.module, *target);
  // The linker reports a clash, and by default ends the process.
  source.context->setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo *, void *) {});
  if (llvm::Linker::linkModules(*source.module, std::move(target))) {
    return fail("the two modules do not link");
  }
  return spelled(*source.module);
}

} // namespace lockstep::oracle
