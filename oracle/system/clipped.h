#pragma once

#include <string>
#include <string_view>

namespace lockstep::oracle {

/// The text, or as much of it as has at most `longest` bytes and then "...". It is cut after a line
/// or else after a word, unless that would lose over half.
inline std::string clipped(std::string_view text, size_t longest) {
  if (text.size() <= longest) {
    return std::string(text);
  }
  size_t end = longest;
  for (const char gap : {' ', '\n'}) {
    const size_t last = text.substr(0, longest).rfind(gap);
    end = last != std::string_view::npos && last >= longest / 2 ? last + 1 : end;
  }
  return std::string(text.substr(0, end)) + "...";
}

} // namespace lockstep::oracle
