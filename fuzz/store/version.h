#pragma once

#include <string>

namespace lockstep::fuzz {

/// "lockstep 0.1.0 (LLVM 22.1.8)".
std::string versionLine();

} // namespace lockstep::fuzz
