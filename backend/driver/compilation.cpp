#include "backend/driver/compilation.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "backend/opt/passes.h"

#include <fmt/format.h>

namespace lockstep::driver {

Result<void> Compilation::run(Linking linking) {
  LOCKSTEP_TRY(prepare());
  layout = LOCKSTEP_TRY(layOutData(module));
  if (linking == Linking::Now) {
    bindDeclarations();
  }
  const codegen::Symbols symbols{layout.globals, imports, linking == Linking::Later};
  code.functions.resize(module.functionCount());
  for (const FunctionId function : ir::functionsOf(module)) {
    if (!module.isDefined(function)) {
      continue;
    }
    const Result<codegen::Extent> extent = generate(function, symbols);
    if (!extent) {
      const Error &error = extent.error();
      return fail(fmt::format("in @{}: {}", module.function(function).name, error.message),
                  error.line);
    }
    code.functions[function.index] = *extent;
  }
  layout.alignments[Section::Code] = code.alignment;
  layout.sizes[Section::Code] = ir::alignUp(code.bytes().size(), code.alignment);
  return {};
}

/// The stages that work on IR.
Result<void> Compilation::prepare() {
  if (options.verify) {
    LOCKSTEP_TRY(verify(module));
    stopwatch.finish(Stage::Verify);
  }
  if (options.optimize) {
    LOCKSTEP_TRY(opt::optimize(module, options.gate, options.checkBackend));
  }
  stopwatch.finish(Stage::Optimize);

  usersFunctions_ = module.functionCount();
  codegen::legalize(module, machine);
  stopwatch.finish(Stage::Legalize);
  return {};
}

/// Only the declarations that legalisation added reach the runtime helpers.
void Compilation::bindDeclarations() {
  imports.resize(codegen::symbolCount(module));
  for (const FunctionId function : ir::functionsOf(module)) {
    const std::string &name = module.function(function).name;
    if (isHelper(function)) {
      imports[function.index] = codegen::runtimeFunction(name);
    } else if (!module.isDefined(function) && options.resolve) {
      imports[function.index] = options.resolve(name);
    }
  }
  for (const GlobalId global : ir::globalsOf(module)) {
    if (module.global(global).declared && options.resolve) {
      imports[codegen::symbolOf(module, global)] = options.resolve(module.global(global).name);
    }
  }
}

Result<codegen::Extent> Compilation::generate(FunctionId function,
                                              const codegen::Symbols &symbols) {
  const ScratchScope scope;
  codegen::MachineFunction selected = LOCKSTEP_TRY(machine.select(module, function, symbols));
  stopwatch.finish(Stage::Select);
  const codegen::Allocation allocation = codegen::allocateRegisters(selected);
  stopwatch.finish(Stage::Allocate);
  if (options.checkBackend) {
    if (const Result<void> checked = codegen::checkAllocation(selected, allocation); !checked) {
      return fail(fmt::format("wrong register allocation {}", checked.error().message));
    }
    stopwatch.finish(Stage::Check);
  }
  const codegen::Extent extent = LOCKSTEP_TRY(machine.encode(selected, allocation, code));
  stopwatch.finish(Stage::Encode);
  return extent;
}

} // namespace lockstep::driver
