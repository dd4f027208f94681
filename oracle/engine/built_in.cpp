#include "oracle/engine/registry.h"
#include "oracle/llvm/llvm_engine.h"
#include "oracle/native/native_engine.h"

namespace lockstep::oracle {

EngineRegistry EngineRegistry::builtIn() {
  EngineRegistry registry;
  registry.add(nativeEngineKind());
  registry.add(llvmEngineKind());
  return registry;
}

} // namespace lockstep::oracle
