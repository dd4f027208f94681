#pragma once

#include "generators/values/random.h"

namespace llvm {
class Function;
class Loop;
} // namespace llvm

// Hints promise nothing. They take a pass past its cost model, to code that it seldom runs.
namespace lockstep::generators {

/// Gives it hints for the vectoriser, in place of any that it has.
void askForVectors(llvm::Loop &loop, Random &random);
/// Leaves alone the loops that have hints.
void hintLoops(llvm::Function &function, Random &random);

} // namespace lockstep::generators
