#include "backend/ir/text/lexer.h"

#include "backend/ir/quoting.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace lockstep::ir {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kBlanks = " \t\r\f\v";
constexpr int kEscapeBase = 16;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

std::string describe(const Token &token) {
  switch (token.kind) {
  case Token::Kind::End:
    return "the end";
  case Token::Kind::Local:
    return "%" + token.text;
  case Token::Kind::Symbol:
    return "@" + token.text;
  case Token::Kind::String:
    return "a string";
  case Token::Kind::Invalid:
    return token.text;
  case Token::Kind::Word:
  case Token::Kind::Punctuation:
    break;
  }
  return fmt::format("'{}'", token.text);
}

} // namespace

Lexer::Lexer(std::string_view text, uint32_t line, uint32_t column)
    : text_(text), line_(line), lineStart_(1 - static_cast<ptrdiff_t>(column)) {
  if (text_.starts_with(kByteOrderMark)) {
    text_.remove_prefix(kByteOrderMark.size());
  }
  advance();
}

Token Lexer::take() {
  Token taken = std::move(token_);
  advance();
  return taken;
}

bool Lexer::at(std::string_view text) const {
  return (token_.kind == Token::Kind::Word || token_.kind == Token::Kind::Punctuation) &&
         token_.text == text;
}

bool Lexer::accept(std::string_view text) {
  const bool found = at(text);
  if (found) {
    advance();
  }
  return found;
}

Result<void> Lexer::expect(std::string_view text) {
  if (!accept(text)) {
    return expected(fmt::format("'{}'", text));
  }
  return {};
}

std::unexpected<Error> Lexer::expected(std::string_view what) const {
  return fail(fmt::format("expected {}, found {}", what, describe(token_)), token_.line,
              token_.column);
}

void Lexer::skipBlanks() {
  while (position_ < text_.size()) {
    const char character = text_[position_];
    if (character == ';') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (character == '\n') {
      ++line_;
      lineStart_ = static_cast<ptrdiff_t>(++position_);
    } else if (kBlanks.contains(character)) {
      ++position_;
    } else {
      return;
    }
  }
}

void Lexer::advance() {
  skipBlanks();
  token_ = {.line = line_,
            .column = static_cast<uint32_t>(static_cast<ptrdiff_t>(position_) - lineStart_ + 1)};
  const std::string_view rest = text_.substr(position_);
  if (rest.empty()) {
    return;
  }
  const char first = rest.front();
  const bool nameFollows = rest.size() > 1 && isNameCharacter(rest[1]);
  if (first == '%' || first == '@') {
    readName();
  } else if (first == '"') {
    token_.kind = Token::Kind::String;
    readString();
  } else if (rest.starts_with("...") || rest.starts_with("==")) {
    token_.kind = Token::Kind::Punctuation;
    token_.text = first == '.' ? "..." : "==";
    position_ += token_.text.size();
  } else if (isNameCharacter(first) || (first == '-' && nameFollows)) {
    readWord();
  } else {
    const bool printable = first > ' ' && first <= '~';
    token_.kind = printable ? Token::Kind::Punctuation : Token::Kind::Invalid;
    token_.text = printable ? std::string(1, first)
                            : fmt::format("the byte {:#04x}, which is no printable ASCII",
                                          static_cast<uint8_t>(first));
    ++position_;
  }
}

void Lexer::readName() {
  const char sigil = text_[position_++];
  token_.kind = sigil == '%' ? Token::Kind::Local : Token::Kind::Symbol;
  if (text_.substr(position_).starts_with('"')) {
    readString();
    return;
  }
  while (position_ < text_.size() && isNameCharacter(text_[position_])) {
    token_.text += text_[position_++];
  }
  if (token_.text.empty()) {
    token_.kind = Token::Kind::Invalid;
    token_.text = fmt::format("'{}' without a name", sigil);
  }
}

void Lexer::readWord() {
  const size_t start = position_++;
  const std::string_view digits = text_.substr(text_[start] == '-' ? position_ : start);
  const bool decimal =
      (isDigit(digits.front()) || digits.front() == '.') && !digits.starts_with("0x");
  for (; position_ < text_.size(); ++position_) {
    const char character = text_[position_];
    const bool afterExponent =
        decimal && (text_[position_ - 1] == 'e' || text_[position_ - 1] == 'E');
    const bool exponentSign = afterExponent && (character == '-' || character == '+');
    if (!isNameCharacter(character) && !exponentSign) {
      break;
    }
  }
  token_.kind = Token::Kind::Word;
  token_.text = text_.substr(start, position_ - start);
}

void Lexer::readString() {
  const auto invalid = [&](std::string_view what) {
    token_.kind = Token::Kind::Invalid;
    token_.text = what;
  };
  for (++position_; position_ < text_.size() && text_[position_] != '\n';) {
    const char character = text_[position_++];
    if (character == '"') {
      return;
    }
    if (character != '\\') {
      token_.text += character;
      continue;
    }
    const std::string_view escape = text_.substr(position_, 2);
    uint8_t byte = 0;
    if (escape.starts_with('\\')) {
      token_.text += text_[position_++];
    } else if (escape.size() == 2 &&
               std::from_chars(escape.begin(), escape.end(), byte, kEscapeBase).ptr ==
                   escape.end()) {
      token_.text += static_cast<char>(byte);
      position_ += escape.size();
    } else {
      invalid("a string with an escape that is not two hex digits, such as \\0A");
      return;
    }
  }
  invalid("a string that does not end on its line");
}

} // namespace lockstep::ir
