#pragma once

#include "oracle/case/case.h"

#include <optional>
#include <string>

namespace lockstep::oracle {

/// Looks for the one flag, attribute or piece of metadata without which the optimiser's output does
/// what the case states. Gives an extended regular expression for a line that makes that promise.
std::optional<std::string> findFalsePromise(const Case &subject, const std::string &optimized);

} // namespace lockstep::oracle
