#include "oracle/engines/command/placeholders.h"

#include <llvm/ADT/StringRef.h>

namespace lockstep::oracle {

Result<std::vector<Piece>> splitAtPlaceholders(std::string_view text) {
  std::vector<Piece> pieces;
  llvm::StringRef rest = text;
  while (!rest.empty()) {
    if (rest.starts_with('{') && !rest.starts_with("{{")) {
      if (!rest.contains('}')) {
        return fail("a '{' is not closed; write '{{' for the brace itself");
      }
      const auto [name, after] = rest.drop_front().split('}');
      pieces.push_back({name.str(), true});
      rest = after;
      continue;
    }
    if (pieces.empty() || pieces.back().isPlaceholder) {
      pieces.emplace_back();
    }
    pieces.back().text += rest.front();
    rest = rest.drop_front(rest.starts_with("{{") || rest.starts_with("}}") ? 2 : 1);
  }
  return pieces;
}

std::string escapeBraces(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return escaped;
}

} // namespace lockstep::oracle
