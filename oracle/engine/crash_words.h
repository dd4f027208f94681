#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace lockstep::oracle {

/// What compilers and their languages' runtimes print when they break, and never for a program that
/// they merely refuse. The most telling come first.
inline constexpr auto kCrashWords = std::to_array<std::string_view>({
    "internal compiler error",
    "panicked at",
    "panic: ",
    "Assertion",
    "UNREACHABLE executed",
    "Sanitizer: ",
    "Exception in thread",
    "Traceback (most recent call last)",
    "terminate called",
    "Segmentation fault",
    "(core dumped)",
});

inline bool tellsOfCrash(std::string_view text) {
  return std::ranges::any_of(kCrashWords,
                             [&](std::string_view words) { return text.contains(words); });
}

} // namespace lockstep::oracle
