#pragma once

#include <llvm/IR/VFABIDemangler.h>

#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// A function that a vectoriser may call in place of several calls of another, as the attribute
/// `vector-function-abi-variant` tells it.
struct VectorVariant {
  const llvm::CallInst *site = nullptr;
  const llvm::Function *scalar = nullptr;
  const llvm::Function *vector = nullptr;
  llvm::VFInfo info;
  /// Whether another call takes `vector` for something else. Only `variantsIn` can tell.
  bool isDisputed = false;
};

/// Those that the module has. A vectoriser ignores the others.
std::vector<VectorVariant> variantsAt(const llvm::Instruction &instruction);
/// Once for each call that names it.
std::vector<VectorVariant> variantsIn(const llvm::Module &module);

/// Whether a stub can do what the attribute says.
bool canHaveStub(const VectorVariant &variant);

/// Adds a stub that calls the scalar function for each lane.
void defineStub(const VectorVariant &variant, llvm::Module &stubs);

} // namespace lockstep::oracle
