#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <cstdint>

namespace lockstep::generators {

/// By name, a hash of each defined function. Two that are written alike have the same one, in any
/// module or context, whatever they and their values are called. Flags, attributes and metadata
/// count, which `llvm::StructuralHash` passes over. It takes away the names of local values.
llvm::StringMap<uint64_t> takeFingerprints(llvm::Module &module);

} // namespace lockstep::generators
