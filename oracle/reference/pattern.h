#pragma once

#include "oracle/case/outcome.h"
#include "oracle/reference/memory.h"

#include <span>

namespace lockstep::oracle {

/// Adds to `pattern` the images that `cells` may have under a correct compiler.
void appendCells(Pattern &pattern, std::span<const Cell> cells, const Memory &memory);

/// The globals that are not constant, as they are now.
Pattern patternOfGlobals(const Module &module, const Memory &memory);

} // namespace lockstep::oracle
