#include "backend/ir/text/parse_basics.h"

#include "backend/ir/text/literal.h"
#include "backend/ir/text/syntax.h"
#include "backend/ir/try.h"
#include "backend/ir/typing.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <optional>
#include <utility>

namespace lockstep::ir {
namespace {

/// Nothing if the word is not shaped like a type; an invalid type if its size is out of range.
std::optional<Type> scalarNamed(std::string_view word) {
  static constexpr auto kNamed = std::to_array<std::pair<std::string_view, Type>>(
      {{"ptr", kPtr}, {"half", kF16}, {"float", kF32}, {"double", kF64}});
  for (const auto &[name, type] : kNamed) {
    if (word == name) {
      return type;
    }
  }
  unsigned bits = 0;
  const bool sized = word.size() > 1 && (word.front() == 'i' || word.front() == 'f');
  if (!sized || std::from_chars(word.begin() + 1, word.end(), bits).ptr != word.end()) {
    return std::nullopt;
  }
  return word.front() == 'i' ? Type::integer(bits) : Type::floating(bits);
}

Result<Type> parseScalarType(Lexer &lexer) {
  const Token &token = lexer.peek();
  const std::optional<Type> type =
      token.kind == Token::Kind::Word ? scalarNamed(token.text) : std::nullopt;
  if (!type) {
    return lexer.expected("a type");
  }
  if (!type->isValid()) {
    return failAt(
        token,
        fmt::format("there is no type {}: integers have 1 to {} bits, and floats 16, 32 or 64",
                    token.text, kMaxIntegerBits));
  }
  lexer.take();
  return *type;
}

Result<Bits> parseLane(Lexer &lexer, Type type) {
  if (lexer.peek().kind != Token::Kind::Word) {
    return lexer.expected(fmt::format("a value of type {}", toString(type.element())));
  }
  const Token token = lexer.take();
  const Result<Bits> bits = parseScalar(type.element(), token.text);
  return bits ? bits : failAt(token, bits.error().message);
}

} // namespace

Result<Address> findSymbol(const SymbolTable &symbols, const Token &name) {
  const auto found = symbols.find(name.text);
  if (found == symbols.end()) {
    return failAt(name, fmt::format("@{} is neither defined nor declared", name.text));
  }
  return found->second;
}

std::unexpected<Error> failAt(const Token &token, std::string message) {
  return fail(std::move(message), token.line, token.column);
}

Result<Token> expectToken(Lexer &lexer, Token::Kind kind, std::string_view what) {
  if (lexer.peek().kind != kind) {
    return lexer.expected(what);
  }
  return lexer.take();
}

bool atType(const Lexer &lexer) {
  if (!lexer.at("<")) {
    return lexer.peek().kind == Token::Kind::Word && scalarNamed(lexer.peek().text);
  }
  // A vector constant starts the same way.
  Lexer ahead = lexer;
  ahead.take();
  ahead.take();
  return ahead.at("x");
}

Result<Type> parseType(Lexer &lexer) {
  if (!lexer.at("<")) {
    return parseScalarType(lexer);
  }
  const Token start = lexer.take();
  const uint32_t lanes = LOCKSTEP_TRY(parseCount(lexer));
  LOCKSTEP_TRY(lexer.expect("x"));
  const Type type = Type::vector(LOCKSTEP_TRY(parseScalarType(lexer)), lanes);
  LOCKSTEP_TRY(lexer.expect(">"));
  if (!type.isValid()) {
    return failAt(
        start, fmt::format("a vector has 1 to {} lanes of integers or floats, and at most {} bits",
                           kMaxLanes, kMaxVectorBits));
  }
  return type;
}

Result<uint32_t> parseCount(Lexer &lexer) {
  if (lexer.peek().kind != Token::Kind::Word || lexer.peek().text.starts_with('-')) {
    return lexer.expected("a number without a sign");
  }
  return static_cast<uint32_t>(LOCKSTEP_TRY(parseLane(lexer, kI32)));
}

Result<uint16_t> parseAlignment(Lexer &lexer) {
  const Token start = lexer.peek();
  const uint32_t alignment = LOCKSTEP_TRY(parseCount(lexer));
  if (!std::has_single_bit(alignment) || alignment > kMaxAlignment) {
    return failAt(start, fmt::format("an alignment is a power of two up to {}", kMaxAlignment));
  }
  return static_cast<uint16_t>(alignment);
}

Result<std::vector<Bits>> parseConstant(Lexer &lexer, Type type) {
  if (lexer.accept("zeroinitializer")) {
    return std::vector<Bits>(type.lanes());
  }
  if (!type.isVector()) {
    return std::vector<Bits>{LOCKSTEP_TRY(parseLane(lexer, type))};
  }
  if (lexer.accept("splat")) {
    LOCKSTEP_TRY(lexer.expect("("));
    const Bits lane = LOCKSTEP_TRY(parseLane(lexer, type));
    LOCKSTEP_TRY(lexer.expect(")"));
    return std::vector<Bits>(type.lanes(), lane);
  }
  const Token start = lexer.peek();
  LOCKSTEP_TRY(lexer.expect("<"));
  std::vector<Bits> lanes;
  do {
    lanes.push_back(LOCKSTEP_TRY(parseLane(lexer, type)));
  } while (lexer.accept(","));
  LOCKSTEP_TRY(lexer.expect(">"));
  if (lanes.size() != type.lanes()) {
    return failAt(start, fmt::format("{} has {} lanes, but got {}", toString(type), type.lanes(),
                                     lanes.size()));
  }
  return lanes;
}

Result<Param> parseParam(Lexer &lexer) {
  Param param = LOCKSTEP_TRY(parseType(lexer));
  param.extension = acceptWord<Extension>(lexer, kExtensionWords);
  param.passing = acceptWord<Passing>(lexer, kPassingWords);
  if (param.passing != Passing::Direct) {
    LOCKSTEP_TRY(lexer.expect("("));
    param.size = LOCKSTEP_TRY(parseCount(lexer));
    LOCKSTEP_TRY(lexer.expect(","));
    param.alignment = LOCKSTEP_TRY(parseAlignment(lexer));
    LOCKSTEP_TRY(lexer.expect(")"));
  }
  return param;
}

Result<std::vector<Param>> parseResults(Lexer &lexer) {
  std::vector<Param> results;
  if (lexer.accept("void")) {
    return results;
  }
  if (!lexer.accept("{")) {
    const auto extension = acceptWord<Extension>(lexer, kExtensionWords);
    results.emplace_back(LOCKSTEP_TRY(parseType(lexer)), extension);
    return results;
  }
  results.emplace_back(LOCKSTEP_TRY(parseType(lexer)));
  LOCKSTEP_TRY(lexer.expect(","));
  results.emplace_back(LOCKSTEP_TRY(parseType(lexer)));
  LOCKSTEP_TRY(lexer.expect("}"));
  return results;
}

} // namespace lockstep::ir
