#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/codegen/module_code.h"
#include "backend/codegen/regalloc/allocation.h"

#include <lockstep/result.h>

#include <cstdint>

namespace lockstep::x64 {

inline constexpr uint8_t kBreakpoint = 0xcc;

/// Appends the function's pool and then its instructions.
///
/// A reference is a 32-bit field to which the distance of its target from the start of the code is
/// yet to be added.
Result<codegen::Extent> encodeFunction(const codegen::MachineFunction &function,
                                       const codegen::Allocation &allocation,
                                       codegen::ModuleCode &code);

} // namespace lockstep::x64
