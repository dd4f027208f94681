#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// Gives intrinsics the names and parameters that they had in the release, and no attributes: each
/// release adds its own as it reads them. Returns whether a name or a parameter changed.
bool downgradeIntrinsics(llvm::Module &module, unsigned release);

} // namespace lockstep::oracle
