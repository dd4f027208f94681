#pragma once

#include "backend/codegen/machine_ir.h"

#include <lockstep/module.h>

#include <cstdint>
#include <span>
#include <string>

namespace lockstep::codegen {

/// Symbols are numbered with the functions first, and then the globals.
inline uint32_t symbolOf(const Module &module, GlobalId global) {
  return module.functionCount() + global.index;
}

inline uint32_t symbolOf(const Module &module, const Address &address) {
  return address.global ? symbolOf(module, address.global) : address.function.index;
}

inline uint32_t symbolCount(const Module &module) {
  return module.functionCount() + module.globalCount();
}

inline const std::string &nameOfSymbol(const Module &module, uint32_t symbol) {
  return symbol < module.functionCount()
             ? module.function(FunctionId{symbol}).name
             : module.global(GlobalId{symbol - module.functionCount()}).name;
}

inline std::string describeUnbound(const Module &module, uint32_t symbol) {
  return "@" + nameOfSymbol(module, symbol) + " is declared, but nothing is bound to that name";
}

/// What selection knows of where the symbols of a module are.
struct Symbols {
  /// By global. A declared one has no base.
  std::span<const Memory> globals;
  /// By symbol, for those that are declared: the address in this process, or null if it is unbound.
  std::span<void *const> imports;
  /// A linker is to bind what is declared, so `imports` is empty.
  bool isLinkedLater = false;
};

} // namespace lockstep::codegen
