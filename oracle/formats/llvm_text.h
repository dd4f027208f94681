#pragma once

#include "oracle/case/case.h"

#include <string>

namespace lockstep::oracle {

/// The case as unfolded LLVM text, with its run lines as comments.
std::string formatLlvm(const Case &subject);

} // namespace lockstep::oracle
