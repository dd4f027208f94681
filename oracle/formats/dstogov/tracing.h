#pragma once

#include <lockstep/module.h>

// What the tracing JIT around dstogov/ir would see to, and its own program does not.
namespace lockstep::oracle::dstogov {

/// A `GUARD` only jumps, and leaves its frame on the stack. So a function with guards moves behind
/// one that calls `_setjmp`; each guard writes its snapshot beforehand, and jumps to a function
/// that calls `_longjmp`. Gives that function, which is then the handler of those guards, or none.
/// Guards of a function that cannot be called so stay as they are.
FunctionId catchGuards(Module &module);

/// Makes the functions that C calls put the pinned registers back. A module that uses none keeps
/// none.
void preservePinnedRegisters(Module &module);

} // namespace lockstep::oracle::dstogov
