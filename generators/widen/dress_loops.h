#pragma once

#include "generators/values/random.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::generators {

/// Gives loops what pragmas and vector libraries give them. Left to its costs, a vectoriser takes
/// few loops, and seldom one that is hard to get right. Results may change.
void dressLoops(llvm::Module &module, Random &random);

} // namespace lockstep::generators
