#pragma once

#include "generators/kaleidoscope/ast.h"

#include <lockstep/result.h>

#include <string_view>
#include <vector>

namespace lockstep::generators::kaleidoscope {

struct Token {
  enum class Kind : uint8_t { End, Keyword, Identifier, Number, Symbol };

  Kind kind = Kind::End;
  /// Points into the source. A symbol is one character.
  std::string_view text;
  double number = 0;
  Place place;
};

/// The last token is `End`.
Result<std::vector<Token>> tokenize(std::string_view source);

} // namespace lockstep::generators::kaleidoscope
