#include "backend/opt/passes.h"

#include "backend/ir/verifier.h"
#include "backend/opt/unit.h"

#include <fmt/format.h>

#include <array>

namespace lockstep::opt {

std::span<const Pass> passes() {
  static constexpr auto kPasses = std::to_array<Pass>({
      {"dead-code", removeDeadCode},
      {"slots-to-ssa", promoteSlots},
      {"constant-propagation", propagateConstants},
      {"cfg-clean-up", cleanUpCfg},
      {"load-forwarding", forwardLoads},
      {"if-conversion", convertIfs},
      {"divide-by-constant", divideByConstants},
      {"value-numbering", numberValues},
      {"loop-invariant-motion", hoistLoopInvariants},
      {"dead-code", removeDeadCode},
  });
  return kPasses;
}

Result<void> optimize(Module &module, FunctionId function, const StepGate &gate, bool verifyEach) {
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

} // namespace lockstep::opt
