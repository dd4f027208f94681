#pragma once

#include "generators/writer/memory.h"
#include "generators/writer/scribe.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lockstep::generators {

/// A function that other functions of the case call.
///
/// One pointer parameter is where it puts what it observes, so it needs no global. Any other points
/// to a region of `Memory::kMinRegionSize` bytes, or is `byval` or `sret`.
struct Callee {
  Signature signature;
  unsigned outputParam = 0;
  /// What a variadic one reads after its parameters.
  std::vector<Type> extras;

  // `defineCallee` sets these.
  FunctionId function;
  uint32_t outputSize = 0;
};

/// Makes it variadic, with extra arguments that may well overflow the registers.
void drawExtras(Random &random, Callee &callee);

/// Adds the function. `body` finds the arguments in scope and the regions in `memory`.
void defineCallee(CaseWriter &owner, Swarm swarm, Callee &callee,
                  llvm::function_ref<void(Scribe &, Memory &)> body);

/// Ends a block of a callee with a return of any values, and closes `scope`.
void writeReturn(Scribe &scribe, size_t scope);

/// Calls it with any values, through `pointer` if there is one, and puts the results in scope.
void writeCall(Scribe &scribe, Memory &memory, const Callee &callee, Value pointer = {});

} // namespace lockstep::generators
