#pragma once

#include <lockstep/result.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// Changes when the file does.
std::string identityOf(const std::filesystem::path &file);

} // namespace lockstep::oracle
