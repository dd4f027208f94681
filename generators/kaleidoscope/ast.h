#pragma once

#include <lockstep/result.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// The Kaleidoscope language of LLVM's tutorial, in which every value is a double.
namespace lockstep::generators::kaleidoscope {

/// How deep expressions may nest. Each operator of a chain such as `a : b : c` is a level.
inline constexpr uint32_t kMaxNesting = 1000;
inline constexpr int kHighestPrecedence = 100;

struct Place {
  uint32_t line = 0;
  uint32_t column = 0;
};

inline std::unexpected<Error> failAt(Place place, std::string message) {
  return fail(std::move(message), place.line, place.column);
}

struct Expression {
  enum class Kind : uint8_t {
    Number,
    Variable,   ///< name
    Assignment, ///< name = parts[0]
    Arithmetic, ///< parts[0] name parts[1], for the built-in operators + - * <
    Call,       ///< name(parts...); an operator of the user's calls "unary!" or "binary|"
    If,         ///< if parts[0] then parts[1] else parts[2]
    For,        ///< for name = parts[0], parts[1], parts[2] in parts[3]
    Var,        ///< var name = parts[0] in parts[1]; a list of names is nested ones
  };

  Kind kind = Kind::Number;
  Place place;
  double number = 0;
  std::string name;
  std::vector<Expression> parts;
  uint32_t height = 1;
};

struct Definition {
  enum class Kind : uint8_t { Function, Extern, TopLevel };

  Kind kind = Kind::Function;
  Place place;
  /// A top-level expression is named "toplevel.N", which no identifier can be.
  std::string name;
  std::vector<std::string> parameters;
  Expression body;
};

using Program = std::vector<Definition>;

} // namespace lockstep::generators::kaleidoscope
