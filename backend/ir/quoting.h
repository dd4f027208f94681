#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::ir {

/// Whether a name may hold this character without quotes.
bool isNameCharacter(char character);

/// What follows `@` or `%`: the name itself if it is plain, or else quoted.
std::string formatName(std::string_view name);

/// In double quotes, with `\XX` for all but printable ASCII.
std::string formatString(std::span<const uint8_t> bytes);

} // namespace lockstep::ir
