#pragma once

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

struct LlvmDialect {
  unsigned release = 0;
  bool typedPointers = false;
};

/// The unfolded translation, for no particular target, as text that the release reads. Flags that
/// it lacks are dropped, which only makes the module more defined.
Result<std::string> toLlvmText(const Module &module, LlvmDialect dialect);

/// Prints a module with `i8*` for `ptr`, and a cast wherever a pointer is used as another type.
/// The module is left invalid.
std::string printWithTypedPointers(llvm::Module &module);

} // namespace lockstep::oracle
