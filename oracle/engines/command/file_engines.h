#pragma once

#include "oracle/engine/engine_kind.h"

#include <vector>

namespace lockstep::oracle {

/// One kind for each file of `engines/`, and then `PATH.toml`. Their engines are `CommandEngine`s.
std::vector<EngineKind> fileEngineKinds();

} // namespace lockstep::oracle
