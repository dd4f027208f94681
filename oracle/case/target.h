#pragma once

#include <string_view>

namespace lockstep::oracle {

inline constexpr std::string_view kLlvmTriple = "x86_64-unknown-linux-gnu";

} // namespace lockstep::oracle
