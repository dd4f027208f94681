#pragma once

#include "oracle/engine/engine_kind.h"

namespace lockstep::oracle {

/// `PATH.so`: a shared library that implements lockstep/plugin.h.
EngineKind pluginEngineKind();

} // namespace lockstep::oracle
