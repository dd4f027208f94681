#pragma once

#include <map>
#include <string_view>

namespace lockstep::oracle {

const std::map<std::string_view, std::string_view> &embeddedWasmFiles();

} // namespace lockstep::oracle
