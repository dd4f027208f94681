#pragma once

#include "oracle/case/outcome.h"
#include "oracle/reference/memory/memory.h"

#include <span>

// From what the reference knows to the images that a correct compiler may give.
namespace lockstep::oracle {

void appendCells(Pattern &pattern, std::span<const Cell> cells, const Memory &memory);

/// Adds results of these types, whose lanes follow one another from `lanes` on.
void appendResults(Pattern &pattern, std::span<const Param> results, const Lane *lanes,
                   const Memory &memory);

} // namespace lockstep::oracle
