#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// Why a program that worked in `folder` and printed `output` could not write, if it seems so: the
/// disk is full, or a file has reached the limit on size. Many compilers do not say, but leave half
/// a file.
std::optional<std::string> lackOfRoom(const std::filesystem::path &folder, std::string_view output);

} // namespace lockstep::oracle
