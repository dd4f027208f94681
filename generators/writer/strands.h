#pragma once

#include "generators/writer/scribe.h"

#include <llvm/ADT/STLFunctionalExtras.h>

// LLVM spends as long on a function and its entry wrapper as on thirty instructions. So most
// functions have several short computations, their strands, which share only arguments.
namespace lockstep::generators {

/// Writes `count` strands of a subject, and ends it. Some subjects get just one, as only there is a
/// value returned, or an argument used once.
void writeStrands(Scribe &scribe, unsigned count, llvm::function_ref<void()> writeStrand);

} // namespace lockstep::generators
