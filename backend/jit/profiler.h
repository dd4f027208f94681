#pragma once

#include "backend/driver/compilation.h"

#include <cstdint>

namespace lockstep::jit {

/// Appends the module's functions to this process's map file for perf.
Result<void> tellProfiler(const driver::Compilation &compiled, const uint8_t *code);

} // namespace lockstep::jit
