#pragma once

#include "backend/ir/text/lexer.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// The pieces of `.lir` that globals, function headers and instructions have in common.
namespace lockstep::ir {

/// Every function and global of a module, by name.
using SymbolTable = std::unordered_map<std::string, Address>;

Result<Address> findSymbol(const SymbolTable &symbols, const Token &name);

std::unexpected<Error> failAt(const Token &token, std::string message);
Result<Token> expectToken(Lexer &lexer, Token::Kind kind, std::string_view what);

/// Takes one of `words` if it is next, and gives the enumerator at its index; or else the first.
template <typename Enumeration>
Enumeration acceptWord(Lexer &lexer, std::span<const std::string_view> words) {
  for (size_t index = 1; index < words.size(); ++index) {
    if (lexer.accept(words[index])) {
      return static_cast<Enumeration>(index);
    }
  }
  return {};
}

bool atType(const Lexer &lexer);
Result<Type> parseType(Lexer &lexer);
/// A number without a sign, of at most 32 bits.
Result<uint32_t> parseCount(Lexer &lexer);
Result<uint16_t> parseAlignment(Lexer &lexer);
/// One pattern a lane.
Result<std::vector<Bits>> parseConstant(Lexer &lexer, Type type);
Result<Param> parseParam(Lexer &lexer);
Result<std::vector<Param>> parseResults(Lexer &lexer);

} // namespace lockstep::ir
