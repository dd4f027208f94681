#pragma once

#include "backend/ir/text/lexer.h"
#include "oracle/case/field.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstdint>
#include <expected>
#include <string>
#include <vector>

namespace lockstep::oracle {

std::unexpected<Error> failAt(const ir::Token &token, std::string message);

/// Reads the values of a run line. The fields that it gives have no position.
class ValueParser {
public:
  /// An argument is one value; what is expected may be a set of them.
  enum class Role : bool { Argument, Expected };

  ValueParser(ir::Lexer &lexer, const Module &module, Role role)
      : lexer_(lexer), module_(module), role_(role) {}

  /// `@table+8`.
  Result<Address> address();
  /// A scalar or a vector, as one field a lane.
  Result<std::vector<Field>> value(Type type);
  /// A scalar or a list of scalars, of at most `room` bytes, after their type unless it is implied.
  Result<std::vector<Field>> piece(Type implied, uint32_t room);
  Result<uint32_t> count(std::string_view what);

private:
  Result<Field> scalar(Type type);
  Result<Bits> number(Type type);
  Type typeOr(Type implied);
  Result<uint32_t> repeatCount();

  ir::Lexer &lexer_;
  const Module &module_;
  Role role_;
};

} // namespace lockstep::oracle
