#include "backend/ir/text/parse_initializer.h"

#include "backend/ir/bits.h"
#include "backend/ir/packing.h"
#include "backend/ir/text/parse_basics.h"
#include "backend/ir/try.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::ir {
namespace {

class InitializerParser {
public:
  InitializerParser(Lexer &lexer, Global &global, size_t room)
      : lexer_(lexer), global_(global), room_(room) {}

  Result<std::vector<Token>> parse() {
    if (lexer_.accept("{")) {
      do {
        LOCKSTEP_TRY(parsePiece());
      } while (lexer_.accept(","));
      LOCKSTEP_TRY(lexer_.expect("}"));
    } else {
      global_.element = LOCKSTEP_TRY(parsePiece());
    }
    return std::move(symbols_);
  }

private:
  /// One value or an array. Returns the element type.
  Result<Type> parsePiece() {
    const bool array = lexer_.accept("[");
    uint32_t count = 1;
    if (array) {
      count = LOCKSTEP_TRY(parseCount(lexer_));
      LOCKSTEP_TRY(lexer_.expect("x"));
    }
    const Type element = LOCKSTEP_TRY(parseType(lexer_));
    const size_t start = global_.bytes.size();
    const size_t end = start + size_t{count} * naturalAlignment(element);
    if (end > room_) {
      return failAt(lexer_.peek(),
                    fmt::format("globals hold at most {} bytes in all", kMaxGlobalBytes));
    }
    global_.bytes.resize(end);
    global_.alignment = std::max(global_.alignment, naturalAlignment(element));
    if (array) {
      LOCKSTEP_TRY(lexer_.expect("]"));
      LOCKSTEP_TRY(parseArray(element, count, start));
    } else {
      LOCKSTEP_TRY(parseElement(element, start));
    }
    return element;
  }

  Result<void> parseArray(Type element, uint32_t count, size_t start) {
    if (lexer_.accept("zeroinitializer")) {
      return {};
    }
    if (element == kI8 && lexer_.accept("c")) {
      const Token text = LOCKSTEP_TRY(expectToken(lexer_, Token::Kind::String, "a string"));
      if (text.text.size() != count) {
        return failAt(text, fmt::format("the array has {} bytes, but the string has {}", count,
                                        text.text.size()));
      }
      std::ranges::copy(text.text, global_.bytes.data() + start);
      return {};
    }
    LOCKSTEP_TRY(lexer_.expect("["));
    for (uint32_t index = 0; index < count; ++index) {
      if (index != 0 && !lexer_.accept(",")) {
        return lexer_.expected(fmt::format("{} elements", count));
      }
      LOCKSTEP_TRY(parseElement(element, start + size_t{index} * naturalAlignment(element)));
    }
    return lexer_.expect("]");
  }

  Result<void> parseElement(Type element, size_t position) {
    if (element != kPtr || lexer_.peek().kind != Token::Kind::Symbol) {
      packLanes(element, LOCKSTEP_TRY(parseConstant(lexer_, element)),
                std::span(global_.bytes).subspan(position));
      return {};
    }
    symbols_.push_back(lexer_.take());
    Relocation relocation{.position = static_cast<uint32_t>(position)};
    if (lexer_.accept("+") || lexer_.peek().text.starts_with('-')) {
      relocation.target.offset =
          static_cast<int64_t>(LOCKSTEP_TRY(parseConstant(lexer_, kI64)).front());
    }
    global_.relocations.push_back(relocation);
    return {};
  }

  Lexer &lexer_;
  Global &global_;
  size_t room_;
  std::vector<Token> symbols_;
};

} // namespace

Result<std::vector<Token>> parseInitializer(Lexer &lexer, Global &global, size_t room) {
  return InitializerParser(lexer, global, room).parse();
}

} // namespace lockstep::ir
