#include "oracle/engine/registry.h"
#include "oracle/llvm/llvm_engine.h"

namespace lockstep::oracle {

EngineRegistry EngineRegistry::builtIn() {
  EngineRegistry registry;
  registry.add(llvmEngineKind());
  return registry;
}

} // namespace lockstep::oracle
