#pragma once

#include "backend/ir/bits.h"

#include <lockstep/type.h>

#include <cstdint>
#include <string>
#include <vector>

// Integer expressions and loop nests, as a polyhedral optimiser such as Polly hands them to its
// code generator. In the source every integer is exact and signed; a true comparison is the i1 -1.
namespace lockstep::generators::affine {

struct Expression {
  enum class Kind : uint8_t {
    Literal,    ///< An i64, or as much wider as it needs to be.
    Identifier, ///< A parameter, or after them the counters of the loops around it.
    // Their overflow is tracked. They work in at least 64 bits.
    Add,
    Subtract,
    Multiply,
    Negate,
    // Any number of parts.
    Min,
    Max,
    // Each with its precondition. The divisor is positive.
    ExactQuotient,    ///< no remainder
    PositiveQuotient, ///< the dividend is not negative
    PositiveRemainder,
    FloorQuotient,
    ZeroTestRemainder, ///< it is only compared with zero
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    // These three evaluate every part.
    And,
    Or,
    Select,
    // These evaluate the right side only if the left does not decide.
    AndThen,
    OrElse,
    Access,    ///< The parts are subscripts; with none it is the first element.
    AddressOf, ///< Of such an access. Addresses are only compared, within one array.
  };

  Kind kind = Kind::Literal;
  std::vector<Expression> parts;
  ir::SignedBits literal = 0;
  /// Of the identifier or the array.
  uint32_t index = 0;
};

struct Statement {
  enum class Kind : uint8_t {
    Store, ///< parts[0], an access, = parts[1], truncated or sign-extended
    If,    ///< if (parts[0]) body
    For,   ///< for (i64 i = parts[0]; i <= parts[1]; i += step) body; both bounds fit with room
  };

  Kind kind = Kind::Store;
  std::vector<Expression> parts;
  std::vector<Statement> body;
  uint32_t step = 1;
};

struct Array {
  std::string name;
  Type element;
  std::vector<uint32_t> dimensions;
  std::vector<Bits> initial;
};

enum class Tracking : uint8_t {
  Never,     ///< Overflow is undefined, and the flag reads false.
  OnRequest, ///< Likewise in the statements; in the result, the flag is set by any overflow.
  Always,    ///< Arithmetic wraps, and the flag is that of the latest operation alone.
};

/// Runs the statements, then returns the result as an i128, and the flag. With the flag set it
/// returns 0 for the result.
struct Kernel {
  /// Integers, and pointers into the first array.
  std::vector<Type> parameters;
  std::vector<Array> arrays;
  std::vector<Statement> statements;
  Expression result;
  Tracking tracking = Tracking::OnRequest;
  /// Whether each load prints its array's name and subscripts.
  bool tracesAccesses = false;
};

} // namespace lockstep::generators::affine
