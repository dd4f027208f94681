#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// Whether a module means the same however a target lays out a `va_list`: each list is a slot that
/// only `va_arg` and the intrinsics touch, and gives only what C passes without promotion.
bool hasOpaqueVaLists(const llvm::Module &module);

} // namespace lockstep::oracle
