#include "oracle/engines/llvm/reserved_names.h"

#include "backend/ir/body.h"
#include "oracle/case/entries.h"
#include "oracle/case/library_stubs.h"
#include "oracle/engines/llvm/runtime_symbols.h"
#include "oracle/formats/harness/self_check.h"

#include <fmt/format.h>

namespace lockstep::oracle {
namespace {

bool isReserved(std::string_view name) {
  // A name that starts with ".L" is the assembler's, and gets no symbol.
  return name.starts_with("llvm.") || name.starts_with(".L") ||
         findRuntimeSymbol(name) != nullptr || isLibraryName(name);
}

} // namespace

std::string unreservedName(std::string_view name) {
  return isReserved(name) ? fmt::format("lockstep.own.{}", name) : std::string(name);
}

std::optional<Module> renameReserved(const Module &module) {
  std::optional<Module> renamed;
  const auto copy = [&]() -> Module & { return renamed ? *renamed : renamed.emplace(module); };
  for (const FunctionId id : ir::functionsOf(module)) {
    if (const std::string &name = module.function(id).name;
        module.isDefined(id) && isReserved(name)) {
      copy().function(id).name = unreservedName(name);
    }
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    if (const std::string &name = module.global(id).name; isReserved(name)) {
      copy().global(id).name = unreservedName(name);
    }
  }
  return renamed;
}

Module selfCheckingForLlvm(const Case &subject) {
  const Module checking = makeSelfChecking(subject);
  Module program = renameReserved(checking).value_or(checking);
  for (const FunctionId id : ir::functionsOf(program)) {
    if (std::string &name = program.function(id).name;
        !program.isDefined(id) && name.starts_with(kHarnessPrefix)) {
      name.erase(0, kHarnessPrefix.size());
    }
  }
  return program;
}

} // namespace lockstep::oracle
