#pragma once

#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

// LLVM knows what the functions of the C and C++ libraries do, so none of them can be a stub that
// does as it likes.
namespace lockstep::oracle {

/// Whether LLVM takes a function of this name for the library's.
bool isLibraryName(std::string_view name);

/// Gives `stubs` a faithful definition of each library function that `module` calls, that is no
/// host function, and that a few instructions can stand for.
void defineLibraryFunctions(const llvm::Module &module, llvm::Module &stubs);

} // namespace lockstep::oracle
