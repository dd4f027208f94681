#pragma once

#include "backend/codegen/machine/machine.h"
#include "backend/driver/data_layout.h"
#include "backend/driver/stopwatch.h"

#include <lockstep/compile.h>

#include <cstdint>

namespace lockstep::driver {

/// Who binds what a module declares: the resolver, or a linker.
enum class Linking : uint8_t { Now, Later };

/// The stages from a module to code whose references are still open. It needs a `ScratchScope`.
class Compilation {
public:
  Compilation(Module &module, const CompileOptions &options, const codegen::Machine &machine)
      : module(module), options(options), machine(machine) {}

  Result<void> run(Linking linking);

  /// Whether legalisation declared it.
  bool isHelper(FunctionId function) const { return function.index >= usersFunctions_; }

  Module &module;
  const CompileOptions &options;
  const codegen::Machine &machine;
  Stopwatch stopwatch;
  Layout layout;
  codegen::ModuleCode code;
  /// As `codegen::Symbols` has them.
  ScratchVector<void *> imports;

private:
  Result<void> prepare();
  void bindDeclarations();
  Result<codegen::Extent> generate(FunctionId function, const codegen::Symbols &symbols);

  uint32_t usersFunctions_ = 0;
};

} // namespace lockstep::driver
