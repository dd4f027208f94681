#pragma once

#include "oracle/engine/engine_kind.h"

namespace lockstep::oracle {

/// `llvm`: the linked LLVM, in process. Its engines are `InProcessEngine`s.
EngineKind llvmEngineKind();

} // namespace lockstep::oracle
