#pragma once

#include "generators/writer/scribe.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>

// LLVM spends as long on a function and its entry wrapper as on thirty instructions. So most cases
// put several short computations, its strands, in each function. They share only arguments.
namespace lockstep::generators {

struct Packing {
  unsigned functions = 1;
  unsigned strands = 1;
  /// Calls of each function. Every strand runs in each, but only some are chosen to suit it.
  uint32_t rows = RowRequest::kDefaultCount;
};

/// Some cases have `functions` with one strand each, as only there is a value returned, or an
/// argument used once. The others have fewer, with `strands` each.
Packing drawPacking(Random &random, unsigned functions, unsigned strands);

/// Writes a subject's strands and ends it.
void writeStrands(Scribe &scribe, const Packing &packing, llvm::function_ref<void()> writeStrand);

} // namespace lockstep::generators
