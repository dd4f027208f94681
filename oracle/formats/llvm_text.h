#pragma once

#include "oracle/case/case.h"

#include <string>

namespace lockstep::oracle {

/// The case as unfolded LLVM text, with its run lines as comments. An LLVM case is shown as it was
/// written.
std::string formatLlvm(const Case &subject);

} // namespace lockstep::oracle
