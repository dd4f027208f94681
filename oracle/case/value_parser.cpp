#include "oracle/case/value_parser.h"

#include "backend/ir/bits.h"
#include "backend/ir/text/literal.h"
#include "backend/ir/try.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <utility>

namespace lockstep::oracle {

using ir::Token;

std::unexpected<Error> failAt(const Token &token, std::string message) {
  return fail(std::move(message), token.line, token.column);
}

Result<Address> ValueParser::address() {
  if (lexer_.peek().kind != Token::Kind::Symbol) {
    return lexer_.expected("@name");
  }
  const Token name = lexer_.take();
  Address address{module_.findGlobal(name.text), module_.findFunction(name.text)};
  if (!address.global && !address.function) {
    return failAt(name, fmt::format("there is no @{}", ir::formatName(name.text)));
  }
  if (lexer_.accept("+")) {
    address.offset = static_cast<int64_t>(LOCKSTEP_TRY(number(kI64)));
  }
  return address;
}

Result<std::vector<Field>> ValueParser::value(Type type) {
  if (!type.isVector()) {
    return std::vector{LOCKSTEP_TRY(scalar(type))};
  }
  if (lexer_.accept("zeroinitializer")) {
    return std::vector(type.lanes(),
                       Field{.type = type.element(), .compared = ir::lowMask(type.bits())});
  }
  if (role_ == Role::Argument && lexer_.at("poison")) {
    return std::vector(type.lanes(), LOCKSTEP_TRY(scalar(type.element())));
  }
  if (lexer_.accept("splat")) {
    LOCKSTEP_TRY(lexer_.expect("("));
    const Field lane = LOCKSTEP_TRY(scalar(type.element()));
    LOCKSTEP_TRY(lexer_.expect(")"));
    return std::vector(type.lanes(), lane);
  }
  const Token start = lexer_.peek();
  if (!lexer_.accept("<")) {
    return lexer_.expected(fmt::format("a value of type {}", toString(type)));
  }
  std::vector<Field> lanes;
  do {
    lanes.push_back(LOCKSTEP_TRY(scalar(type.element())));
  } while (lexer_.accept(","));
  LOCKSTEP_TRY(lexer_.expect(">"));
  if (lanes.size() != type.lanes()) {
    return failAt(
        start, fmt::format("{} has {} lanes, not {}", toString(type), type.lanes(), lanes.size()));
  }
  return lanes;
}

Result<std::vector<Field>> ValueParser::piece(Type implied, uint32_t room) {
  const Type type = typeOr(implied);
  const bool isList = lexer_.accept("[");
  std::vector<Field> fields;
  do {
    const Token start = lexer_.peek();
    const uint64_t repeats = isList ? LOCKSTEP_TRY(repeatCount()) : 1;
    const Field field = LOCKSTEP_TRY(scalar(type));
    if ((fields.size() + repeats - 1) * ir::naturalAlignment(type) + type.storeSize() > room) {
      return failAt(start, fmt::format("this does not fit: there are only {} bytes", room));
    }
    fields.insert(fields.end(), repeats, field);
  } while (isList && lexer_.accept(","));
  if (isList) {
    LOCKSTEP_TRY(lexer_.expect("]"));
  }
  return fields;
}

Result<uint32_t> ValueParser::count(std::string_view what) {
  constexpr unsigned kDecimal = 10;
  uint32_t count = 0;
  if (lexer_.peek().kind != Token::Kind::Word ||
      llvm::StringRef(lexer_.peek().text).getAsInteger(kDecimal, count)) {
    return lexer_.expected(what);
  }
  lexer_.take();
  return count;
}

Result<Field> ValueParser::scalar(Type type) {
  const bool expected = role_ == Role::Expected;
  const bool holdsAddress = type == kPtr || (expected && type == kI64);
  if (holdsAddress && lexer_.peek().kind == Token::Kind::Symbol) {
    return Field{.type = type, .pointer = LOCKSTEP_TRY(address())};
  }
  if (!expected && lexer_.accept("poison")) {
    return Field{.type = type, .poison = true};
  }
  if (expected && lexer_.accept("any")) {
    return Field{.type = type};
  }
  if (expected && type.isFloat() && lexer_.accept("nan")) {
    return Field{.type = type, .anyNan = true};
  }
  Field field{
      .type = type, .bits = LOCKSTEP_TRY(number(type)), .compared = ir::lowMask(type.bits())};
  if (expected && lexer_.accept("mask")) {
    field.compared = LOCKSTEP_TRY(number(Type::integer(type.bits())));
  }
  return field;
}

Result<Bits> ValueParser::number(Type type) {
  if (lexer_.peek().kind != Token::Kind::Word) {
    return lexer_.expected(fmt::format("a value of type {}", toString(type)));
  }
  const Token word = lexer_.take();
  Result<Bits> bits = ir::parseScalar(type, word.text);
  if (!bits) {
    return failAt(word, std::move(bits.error().message));
  }
  return bits;
}

Type ValueParser::typeOr(Type implied) {
  for (const Type type : {kPtr, kF16, kF32, kF64}) {
    if (lexer_.accept(toString(type))) {
      return type;
    }
  }
  constexpr unsigned kDecimal = 10;
  llvm::StringRef word = lexer_.peek().text;
  unsigned bits = 0;
  if (lexer_.peek().kind == Token::Kind::Word && word.consume_front("i") &&
      !word.getAsInteger(kDecimal, bits) && Type::integer(bits).isValid()) {
    lexer_.take();
    return Type::integer(bits);
  }
  return implied;
}

/// The `COUNT x` before a value of a list, or else 1.
Result<uint32_t> ValueParser::repeatCount() {
  ir::Lexer ahead = lexer_;
  const Token first = ahead.take();
  if (!ahead.at("x")) {
    return 1;
  }
  const uint32_t repeats = LOCKSTEP_TRY(count("a count"));
  if (repeats == 0) {
    return failAt(first, "a value cannot be repeated 0 times");
  }
  lexer_.take();
  return repeats;
}

} // namespace lockstep::oracle
