#pragma once

#include "oracle/engine/registry.h"

#include <vector>

namespace lockstep::oracle {

/// One kind for each file of `engines/`, and then `PATH.toml`. Their engines are `CommandEngine`s.
std::vector<EngineKind> fileEngineKinds();

} // namespace lockstep::oracle
