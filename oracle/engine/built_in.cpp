#include "oracle/engine/registry.h"

namespace lockstep::oracle {

EngineRegistry EngineRegistry::builtIn() {
  EngineRegistry registry;
  return registry;
}

} // namespace lockstep::oracle
