#pragma once

#include "generators/values/random.h"

namespace llvm {
class Function;
} // namespace llvm

// Hints promise nothing. They take a pass past its cost model, to code that it seldom runs.
namespace lockstep::generators {

/// Leaves alone the loops that have hints.
void hintLoops(llvm::Function &function, Random &random);
void hintFunction(llvm::Function &function, Random &random);

} // namespace lockstep::generators
