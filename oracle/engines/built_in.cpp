#include "oracle/engines/command/file_engines.h"
#include "oracle/engines/llvm/llvm_engine.h"
#include "oracle/engines/llvm_release/llvm_release_engine.h"
#include "oracle/engines/native/native_engine.h"
#include "oracle/engines/plugin/plugin_engine.h"
#include "oracle/engines/registry.h"

namespace lockstep::oracle {

EngineRegistry EngineRegistry::builtIn() {
  EngineRegistry registry;
  registry.add(nativeEngineKind());
  registry.add(llvmEngineKind());
  registry.add(pluginEngineKind());
  registry.add(llvmReleaseKind());
  for (EngineKind &kind : fileEngineKinds()) {
    registry.add(std::move(kind));
  }
  return registry;
}

} // namespace lockstep::oracle
