#include "oracle/engines/llvm/target_machines.h"

#include "oracle/system/linked_release.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

namespace lockstep::oracle {

bool isForOtherTarget(const llvm::Module &module) {
  const llvm::Triple &triple = llvm::Triple(module.getTargetTriple());
  return !triple.str().empty() && triple.getArch() != llvm::Triple::x86_64;
}

TargetMachines::TargetMachines() = default;
TargetMachines::~TargetMachines() = default;

llvm::TargetMachine *TargetMachines::machineFor(const llvm::Module &module) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
  });
  const std::string triple = llvm::Triple::normalize(llvm::Triple(module.getTargetTriple()).str());
  const auto [entry, isNew] = machines_.try_emplace(triple);
  std::string error;
  if (const llvm::Target *target =
          isNew ? llvm::TargetRegistry::lookupTarget(linkedTriple(triple), error) : nullptr) {
    entry->second.reset(
        target->createTargetMachine(linkedTriple(triple), "", "", {}, std::nullopt));
  }
  return entry->second.get();
}

} // namespace lockstep::oracle
