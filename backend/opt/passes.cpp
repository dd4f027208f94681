#include "backend/opt/passes.h"

#include "backend/ir/verifier.h"

#include <fmt/format.h>

#include <array>

namespace lockstep::opt {

std::span<const Pass> passes() {
  static constexpr auto kPasses = std::to_array<Pass>({
      {"dead-code", removeDeadCode},
  });
  return kPasses;
}

Result<void> optimize(Module &module, FunctionId function, const StepGate &gate, bool verifyEach) {
  for (const Pass &pass : passes()) {
    if (gate && !gate(pass.name)) {
      continue;
    }
    pass.run(module, function);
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
