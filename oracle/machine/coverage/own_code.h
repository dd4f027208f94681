#pragma once

#include "oracle/engine/watchable.h"

// The compilers that are part of this process.
namespace lockstep::oracle {

Watchable &ownBackendCode();
Watchable &linkedLlvmCode();

} // namespace lockstep::oracle
