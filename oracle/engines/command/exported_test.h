#pragma once

#include "oracle/engines/command/toolchain.h"

#include <string>

namespace lockstep::oracle {

/// The finding as a test of the compiler's own suite, or else a file that says why there is none.
/// `program` is its self-checking source.
ReproFile exportTest(const ReproRequest &request, const Toolchain &toolchain,
                     const std::string &program);

} // namespace lockstep::oracle
