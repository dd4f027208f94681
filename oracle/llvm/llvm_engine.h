#pragma once

#include "oracle/engine/registry.h"

namespace lockstep::oracle {

/// `llvm`: the linked LLVM, in process. Its engines are `InProcessEngine`s.
EngineKind llvmEngineKind();

} // namespace lockstep::oracle
