#pragma once

#include <string_view>

namespace lockstep::fuzz {

/// The text of `style.css`. The build writes this function.
std::string_view styleSheet();

} // namespace lockstep::fuzz
