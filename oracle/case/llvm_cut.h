#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <span>
#include <string>

namespace lockstep::oracle {

struct NamedSymbol {
  const llvm::GlobalValue *symbol = nullptr;
  /// For its copy: an unnamed symbol could not be found again.
  std::string name;
};

/// A new module in the same context, with these symbols of one module and all that they reach, and
/// without debug information. `llvm::CloneModule` would cost what the whole module does.
std::unique_ptr<llvm::Module> copyReachable(std::span<const NamedSymbol> roots);

} // namespace lockstep::oracle
