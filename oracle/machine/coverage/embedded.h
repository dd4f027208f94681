#pragma once

#include <map>
#include <string_view>

namespace lockstep::oracle {

/// The contents of `breakpoints.c` and its header, by name. The build writes it.
const std::map<std::string_view, std::string_view> &embeddedBreakpointFiles();

} // namespace lockstep::oracle
