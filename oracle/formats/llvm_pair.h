#pragma once

#include <lockstep/result.h>

#include <string>
#include <string_view>

namespace lockstep::oracle {

/// One module with a function as it was, named `@src`, and as an optimiser left it, named `@tgt`.
/// Each has its own copy of what it calls, and they share their globals.
Result<std::string> formatPair(std::string_view before, std::string_view after,
                               std::string_view function);

} // namespace lockstep::oracle
