#pragma once

#include <lockstep/result.h>

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// The one whose value depends on the source.
inline constexpr std::string_view kRegistersPlaceholder = "registers";

/// Plain text, or the name between a placeholder's braces.
struct Piece {
  std::string text;
  bool isPlaceholder = false;
};

/// `{{` and `}}` are plain braces.
Result<std::vector<Piece>> splitAtPlaceholders(std::string_view text);

/// Doubles the braces, so that the text has no placeholder.
std::string escapeBraces(std::string_view text);

} // namespace lockstep::oracle
