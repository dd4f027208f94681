#include "generators/kaleidoscope/lexer.h"

#include "backend/ir/try.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace lockstep::generators::kaleidoscope {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"def", "extern", "if", "then", "else", "for", "in", "var", "unary", "binary"});

bool continuesWord(char character) { return llvm::isAlnum(character) || character == '_'; }

std::string_view takeWhile(std::string_view text, bool (*belongs)(char)) {
  return {text.begin(), std::ranges::find_if_not(text, belongs)};
}

Result<Token> readNumber(std::string_view rest, Place place) {
  // Letters that follow are part of it, so that `1e5` is refused and not read as `1` and `e5`.
  Token token{.kind = Token::Kind::Number,
              .text = takeWhile(rest, [](char each) { return continuesWord(each) || each == '.'; }),
              .place = place};
  const auto [end, status] =
      std::from_chars(token.text.begin(), token.text.end(), token.number, std::chars_format::fixed);
  if (status != std::errc{} || end != token.text.end()) {
    return fail(fmt::format("'{}' is not a number: write digits with at most one point, within the "
                            "range of a double",
                            token.text),
                place.line, place.column);
  }
  return token;
}

Result<Token> readToken(std::string_view rest, Place place) {
  const char first = rest.front();
  if (llvm::isDigit(first) || first == '.') {
    return readNumber(rest, place);
  }
  if (continuesWord(first)) {
    const std::string_view word = takeWhile(rest, continuesWord);
    const bool reserved = std::ranges::count(kKeywords, word) != 0;
    return Token{.kind = reserved ? Token::Kind::Keyword : Token::Kind::Identifier,
                 .text = word,
                 .place = place};
  }
  if (!llvm::isPrint(first)) {
    return fail(fmt::format("the byte {:#04x} is no printable ASCII", static_cast<uint8_t>(first)),
                place.line, place.column);
  }
  return Token{.kind = Token::Kind::Symbol, .text = rest.substr(0, 1), .place = place};
}

} // namespace

Result<std::vector<Token>> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  Place place{1, 1};
  while (!source.empty()) {
    size_t length = 1;
    if (source.front() == '#') {
      length = std::min(source.find('\n'), source.size());
    } else if (!llvm::isSpace(source.front())) {
      tokens.push_back(LOCKSTEP_TRY(readToken(source, place)));
      length = tokens.back().text.size();
    }
    place = source.front() == '\n'
                ? Place{place.line + 1, 1}
                : Place{place.line, place.column + static_cast<uint32_t>(length)};
    source.remove_prefix(length);
  }
  tokens.push_back({.place = place});
  return tokens;
}

} // namespace lockstep::generators::kaleidoscope
