#pragma once

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// Reads LLVM text or bitcode with LLVM's own reader. What our IR cannot say is refused by name
/// and place.
Result<Module> importLlvm(std::string_view contents);

/// Likewise, of a valid module for x86-64.
Result<Module> importLlvm(llvm::Module &module);

} // namespace lockstep::oracle
