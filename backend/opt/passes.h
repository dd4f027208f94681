#pragma once

#include <lockstep/builder.h>
#include <lockstep/module.h>
#include <lockstep/result.h>

#include <span>
#include <string_view>

namespace lockstep::opt {

/// A pass keeps its function valid, and is blamed and switched off by its name.
struct Pass {
  std::string_view name;
  void (*run)(Module &module, FunctionId function);
};

/// In the order in which they run.
std::span<const Pass> passes();

/// Runs every pass that the gate allows on one function. With `verifyEach`, a pass that breaks the
/// function is named in the error.
Result<void> optimize(Module &module, FunctionId function, const StepGate &gate, bool verifyEach);

void removeDeadCode(Module &module, FunctionId function);

} // namespace lockstep::opt
