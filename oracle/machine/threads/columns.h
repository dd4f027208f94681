#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

using Column = std::vector<std::string>;

/// With `|` between the columns, and `ending` after each line.
std::string formatColumns(std::span<const Column> columns, std::string_view ending = "");

} // namespace lockstep::oracle
