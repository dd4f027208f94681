#include "oracle/formats/wasm/wasm_text.h"

#include "backend/ir/try.h"
#include "oracle/formats/harness/driven_module.h"
#include "oracle/formats/wasm/computations.h"
#include "oracle/formats/wasm/function_writer.h"
#include "oracle/formats/wasm/runtime.h"

#include <fmt/format.h>

namespace lockstep::oracle {

Result<void> checkWasmLibrary(const Module &module) {
  for (const FunctionId id : ir::functionsOf(module)) {
    const std::string &name = module.function(id).name;
    if (!module.isDefined(id) && !wasm::isInRuntime(driverName(name))) {
      return fail(fmt::format("WebAssembly has no library with {}", name));
    }
  }
  return {};
}

Result<std::string> toWasmText(Module module) {
  lowerTo(module, wasm::repertoire());
  LOCKSTEP_TRY(checkWasmLibrary(module));
  wasm::Linker linker(module);
  const bool isCommand = static_cast<bool>(module.findFunction("main"));
  std::set<std::string> needed;
  std::string code;
  for (const FunctionId id : ir::functionsOf(module)) {
    if (module.isDefined(id)) {
      code += LOCKSTEP_TRY(wasm::FunctionWriter(linker, id).write(!isCommand));
      continue;
    }
    std::string &name = module.function(id).name;
    name = wasm::isInRuntime(name) ? name : driverName(name);
    needed.insert(name);
  }
  if (isCommand) {
    needed.insert("wasi.exit");
    code += "(func (export \"_start\") (call $wasi.exit (call $main)))\n";
  }
  return "(module\n" + wasm::runtimeFor(needed) + linker.definitions() + code + ")\n";
}

} // namespace lockstep::oracle
