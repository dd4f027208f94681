#pragma once

#include <lockstep/result.h>

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// Prints a module with `i8*` for `ptr`, and a cast wherever a pointer is used as another type.
/// The module is left invalid.
Result<std::string> printWithTypedPointers(llvm::Module &module);

} // namespace lockstep::oracle
