#pragma once

#include "oracle/case/target.h"

#include <lockstep/result.h>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// Does what a front end for the target would have done: the C library gets sizes as wide as a
/// pointer, and `va_arg` is expanded where the code generator does not take it. Functions keep
/// their order. Returns whether anything changed.
Result<bool> adaptCalls(llvm::Module &module, const Target &target);

} // namespace lockstep::oracle
