#pragma once

#include <map>
#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace lockstep::oracle {

/// Whether a module names a target for which the options of an engine's x86-64 CPU do not hold.
bool isForOtherTarget(const llvm::Module &module);

/// What the optimiser asks about costs, for modules of other targets. They make no code.
class TargetMachines {
public:
  TargetMachines();
  TargetMachines(const TargetMachines &) = delete;
  TargetMachines(TargetMachines &&) = delete;
  TargetMachines &operator=(const TargetMachines &) = delete;
  TargetMachines &operator=(TargetMachines &&) = delete;
  ~TargetMachines();

  /// Null if LLVM has no code generator for the module's triple, and then `opt` goes without too.
  llvm::TargetMachine *machineFor(const llvm::Module &module);

private:
  std::map<std::string, std::unique_ptr<llvm::TargetMachine>> machines_;
};

} // namespace lockstep::oracle
