#pragma once

#include <functional>
#include <optional>
#include <string>

namespace lockstep::oracle {

/// Does `work` in a copy of this process, and gives what it returns.
/// Nothing if it crashes, passes its CPU time or waits far longer. What it prints is dropped.
std::optional<std::string> runInChild(const std::function<std::string()> &work,
                                      unsigned cpuSeconds);

} // namespace lockstep::oracle
