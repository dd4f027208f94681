#pragma once

#include <lockstep/compile.h>
#include <lockstep/plugin.h>

#include <llvm/Support/Allocator.h>

namespace lockstep::oracle {

/// A module as the structures of the plug-in header. They lie in `arena`, and point into `module`.
const lockstep_module &viewOf(const Module &module, const SymbolResolver &resolve,
                              llvm::BumpPtrAllocator &arena);

} // namespace lockstep::oracle
