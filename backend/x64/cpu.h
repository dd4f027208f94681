#pragma once

#include <lockstep/compile.h>

namespace lockstep::x64 {

/// The highest level that this machine runs. Never `Host`.
Cpu hostCpu();

} // namespace lockstep::x64
