#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/codegen/symbols.h"
#include "backend/ir/body.h"

#include <lockstep/compile.h>
#include <lockstep/result.h>

// `cpu` is never `Host`.
namespace lockstep::x64 {

/// What selection takes beyond the list in legalize.h.
bool canSelect(const ir::Body &body, Value instruction, Cpu cpu);

/// Turns a legalised function into machine IR.
Result<codegen::MachineFunction> selectInstructions(const Module &module, FunctionId function,
                                                    const codegen::Symbols &symbols, Cpu cpu);

} // namespace lockstep::x64
