#pragma once

#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/machine_ir.h"

#include <lockstep/compile.h>
#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstdint>
#include <vector>

namespace lockstep::x64 {

/// Where the symbols of a module are, by their index.
struct Symbols {
  /// From the start of the code.
  std::vector<int32_t> globalOffsets;
  /// Null for a function that is defined, or that nothing binds.
  std::vector<void *> hostFunctions;
};

/// What selection takes beyond the list in legalize.h.
class X64Legality final : public codegen::Legality {
public:
  explicit X64Legality(Cpu cpu) : cpu_(cpu) {}

  bool selects(const ir::Body &body, Value instruction) const override;

private:
  Cpu cpu_;
};

/// Turns a legalised function into machine IR. `cpu` is not `Host`.
Result<codegen::MachineFunction> selectInstructions(const Module &module, FunctionId function,
                                                    const Symbols &symbols, Cpu cpu);

} // namespace lockstep::x64
