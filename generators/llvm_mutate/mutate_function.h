#pragma once

#include "generators/values/random.h"

#include <llvm/IR/Function.h>

namespace lockstep::generators {

/// Adds to the parent's module a valid, exported function that differs from it by a few edits, and
/// may have another signature. Null if no edit that was tried gave one. Unused declarations may be
/// left behind. Some edits splice in expressions of `donor`, which must be in the same context.
/// Neither may have debug information.
llvm::Function *addMutant(llvm::Function &parent, const llvm::Function &donor, Random &random);

} // namespace lockstep::generators
