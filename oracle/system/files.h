#pragma once

#include <lockstep/result.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// The errors of these functions name the path.
Result<std::string> readFile(const std::filesystem::path &path);
Result<void> writeFile(const std::filesystem::path &path, std::string_view contents);

/// Twelve hex digits, the same on every machine.
std::string shortHash(std::string_view text);

/// Changes when the file does.
std::string identityOf(const std::filesystem::path &file);

} // namespace lockstep::oracle
