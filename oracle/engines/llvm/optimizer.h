#pragma once

#include <lockstep/builder.h>
#include <lockstep/result.h>

#include <string_view>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace lockstep::oracle {

class ChangeWatch;

/// Refuses what `opt -passes=` would.
Result<void> checkPipeline(std::string_view pipeline, llvm::TargetMachine &machine);

/// Runs a checked pipeline as `opt` does. `gate`, if set, is asked before each optional pass.
/// `changes` may be null.
void optimize(llvm::Module &module, std::string_view pipeline, llvm::TargetMachine *machine,
              const StepGate &gate, ChangeWatch *changes = nullptr);

} // namespace lockstep::oracle
