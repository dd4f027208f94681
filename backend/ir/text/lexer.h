#pragma once

#include <lockstep/result.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep::ir {

struct Token {
  enum class Kind : uint8_t {
    End,
    Word,        ///< a keyword, type, label or number, with its minus sign
    Local,       ///< `%name`
    Symbol,      ///< `@name`
    String,      ///< `"text"`
    Punctuation, ///< one character, or `==` or `...`
    Invalid,     ///< `text` says what is wrong
  };

  Kind kind = Kind::End;
  /// Without sigil, quotes and escapes.
  std::string text;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// Splits `.lir` text, or a run line, into tokens. White space and `;` comments are skipped.
class Lexer {
public:
  /// `line` and `column` say where `text` starts in its file.
  explicit Lexer(std::string_view text, uint32_t line = 1, uint32_t column = 1);

  const Token &peek() const { return token_; }
  Token take();
  /// Whether the next token is this word or punctuation.
  bool at(std::string_view text) const;
  /// Takes the next token if it is this word or punctuation.
  bool accept(std::string_view text);
  Result<void> expect(std::string_view text);
  /// "expected WHAT, found ...", at the next token.
  std::unexpected<Error> expected(std::string_view what) const;

private:
  void advance();
  void skipBlanks();
  void readName();
  void readWord();
  void readString();

  std::string_view text_;
  size_t position_ = 0;
  uint32_t line_;
  /// The position that column 1 of this line has, or would have.
  ptrdiff_t lineStart_;
  Token token_;
};

} // namespace lockstep::ir
