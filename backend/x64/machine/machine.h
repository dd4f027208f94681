#pragma once

#include "backend/codegen/machine/machine.h"

#include <lockstep/compile.h>

namespace lockstep::x64 {

/// x86-64 with the System V conventions.
class X64Machine final : public codegen::Machine {
public:
  explicit X64Machine(Cpu cpu);

  /// Why this process cannot run its code, if it cannot.
  Result<void> checkRunsHere() const;

  bool selects(const ir::Body &body, Value instruction) const override;
  const codegen::Platform &platform() const override;
  Result<codegen::MachineFunction> select(const Module &module, FunctionId function,
                                          const codegen::Symbols &symbols) const override;
  Result<codegen::Extent> encode(const codegen::MachineFunction &function,
                                 const codegen::Allocation &allocation,
                                 codegen::ModuleCode &code) const override;
  void resolve(codegen::ModuleCode &code, const codegen::Reference &reference,
               int64_t distance) const override;
  codegen::ElfRelocation relocation(const codegen::ModuleCode &code,
                                    const codegen::Reference &reference) const override;

private:
  Cpu cpu_;
};

} // namespace lockstep::x64
