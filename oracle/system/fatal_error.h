#pragma once

#include <functional>
#include <optional>
#include <string>

namespace lockstep::oracle {

/// Runs `work`, and returns the message if LLVM gives up with a fatal error instead of ending the
/// process. No destructor runs then, and whatever `work` was changing must be abandoned.
std::optional<std::string> catchFatalError(const std::function<void()> &work);

} // namespace lockstep::oracle
