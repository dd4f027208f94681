#pragma once

#include "oracle/engine/engine_kind.h"

namespace lockstep::oracle {

/// `native`: our own builder and backend.
EngineKind nativeEngineKind();

} // namespace lockstep::oracle
