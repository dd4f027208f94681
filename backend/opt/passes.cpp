#include "backend/opt/passes.h"

#include "backend/ir/try.h"
#include "backend/ir/verifier.h"
#include "backend/opt/unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep::opt {

std::span<const Pass> passes() {
  static constexpr auto kPasses = std::to_array<Pass>({
      {"inlining", inlineCalls},
      {"slots-to-ssa", promoteSlots},
      {"constant-propagation", propagateConstants},
      {"jump-threading", threadJumps},
      {"cfg-clean-up", cleanUpCfg},
      {"tail-recursion", removeTailRecursion},
      {"full-unrolling", unrollFully},
      {"slots-to-ssa", promoteSlots},
      {"load-forwarding", forwardLoads},
      {"divide-by-constant", divideByConstants},
      {"if-conversion", convertIfs},
      {"full-unrolling", unrollFully},
      {"value-numbering", numberValues},
      {"loop-invariant-motion", hoistLoopInvariants},
      {"load-carrying", carryLoads},
      {"strength-reduction", reduceStrength},
      {"vectorisation", vectoriseLoops},
      {"dead-code", removeDeadCode},
      {"partial-unrolling", unrollPartly},
      {"branch-splitting", splitBranches},
  });
  return kPasses;
}

Result<void> optimize(Module &module, FunctionId function, const StepGate &gate, bool verifyEach) {
  const ScratchScope scope;
  Unit unit(module, function, gate);
  // Every pass may take it that all blocks are reachable, whichever others are switched off.
  unit.removeUnreachableBlocks();
  for (const Pass &pass : passes()) {
    if (gate && !gate(pass.name)) {
      continue;
    }
    pass.run(unit);
    if (!verifyEach) {
      continue;
    }
    if (const Result<void> valid = ir::verifyBody(module, function, ir::LoweredOps::Allow);
        !valid) {
      return fail(fmt::format("after {}: {}", pass.name, valid.error().message));
    }
  }
  return {};
}

Result<void> optimize(Module &module, const StepGate &gate, bool verifyEach) {
  // The smallest first, as it may be inlined into the others.
  ScratchVector<std::pair<uint32_t, FunctionId>> bySize;
  bySize.reserve(module.functionCount());
  for (const FunctionId function : ir::functionsOf(module)) {
    if (module.isDefined(function)) {
      bySize.emplace_back(module.body(function).instructionCount(), function);
    }
  }
  std::ranges::sort(bySize);
  for (const auto &[size, function] : bySize) {
    LOCKSTEP_TRY(optimize(module, function, gate, verifyEach));
  }
  return {};
}

} // namespace lockstep::opt
