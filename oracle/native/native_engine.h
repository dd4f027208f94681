#pragma once

#include "oracle/engine/registry.h"

namespace lockstep::oracle {

/// `native`: our own builder and backend.
EngineKind nativeEngineKind();

} // namespace lockstep::oracle
