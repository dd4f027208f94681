#include "backend/ir/quoting.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::ir {

bool isNameCharacter(char character) {
  const bool letter =
      (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
  return letter || (character >= '0' && character <= '9') || character == '_' || character == '.' ||
         character == '$';
}

std::string formatName(std::string_view name) {
  if (!name.empty() && std::ranges::all_of(name, isNameCharacter)) {
    return std::string(name);
  }
  return formatString({reinterpret_cast<const uint8_t *>(name.data()), name.size()});
}

std::string formatString(std::span<const uint8_t> bytes) {
  std::string text = "\"";
  for (const uint8_t byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      text += static_cast<char>(byte);
    } else {
      text += fmt::format("\\{:02X}", byte);
    }
  }
  return text + "\"";
}

} // namespace lockstep::ir
