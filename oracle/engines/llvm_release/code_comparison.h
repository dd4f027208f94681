#pragma once

#include <set>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// The symbols of `assembly`, as `llc` writes it, that `base` defines in another way or not at all,
/// and all that refer to those.
std::set<std::string> symbolsThatDiffer(std::string_view assembly, std::string_view base);

} // namespace lockstep::oracle
