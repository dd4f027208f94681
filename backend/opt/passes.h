#pragma once

#include <lockstep/builder.h>
#include <lockstep/module.h>
#include <lockstep/result.h>

#include <span>
#include <string_view>

namespace lockstep::opt {

class Unit;

/// A pass keeps its function valid, and is blamed and switched off by its name.
struct Pass {
  std::string_view name;
  void (*run)(Unit &unit);
};

/// In the order in which they run.
std::span<const Pass> passes();

/// Runs every pass that the gate allows on one function. With `verifyEach`, a pass that breaks the
/// function is named in the error.
Result<void> optimize(Module &module, FunctionId function, const StepGate &gate, bool verifyEach);
/// The same for every function.
Result<void> optimize(Module &module, const StepGate &gate, bool verifyEach);

// Each is in the file of its name.
void inlineCalls(Unit &unit);
void removeDeadCode(Unit &unit);
void promoteSlots(Unit &unit);
void propagateConstants(Unit &unit);
void numberValues(Unit &unit);
void forwardLoads(Unit &unit);
void cleanUpCfg(Unit &unit);
void convertIfs(Unit &unit);
void divideByConstants(Unit &unit);
void hoistLoopInvariants(Unit &unit);
void threadJumps(Unit &unit);
void removeTailRecursion(Unit &unit);
void reduceStrength(Unit &unit);
void unrollFully(Unit &unit);
void unrollPartly(Unit &unit);
void carryLoads(Unit &unit);
void vectoriseLoops(Unit &unit);
void splitBranches(Unit &unit);

} // namespace lockstep::opt
