#pragma once

#include <map>
#include <string_view>

namespace lockstep::oracle {

/// The contents of `engines/` and `runtime/`, by path within this folder. The build writes it.
const std::map<std::string_view, std::string_view> &embeddedCommandFiles();

} // namespace lockstep::oracle
