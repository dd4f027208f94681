#include "oracle/command/file_engines.h"
#include "oracle/command/llvm_release_engine.h"
#include "oracle/engine/registry.h"
#include "oracle/llvm/llvm_engine.h"
#include "oracle/native/native_engine.h"
#include "oracle/plugin/plugin_engine.h"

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
