#pragma once

#include "generators/values/random.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::generators {

/// Adds one or two kinds of what LLVM IR has and `.lir` lacks. What the module computed stays as it
/// is, and new results go to new globals. Some calls may become undefined.
void widen(llvm::Module &module, Random &random);

} // namespace lockstep::generators
