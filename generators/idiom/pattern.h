#pragma once

#include <lockstep/op.h>
#include <lockstep/result.h>

#include <cstdint>
#include <string_view>
#include <vector>

// Idioms are written as prefix expressions without types, such as
//
//     (or (shl x K) (lshr x (sub W K)))
//
// docs/generators.md describes the notation. Equal parts of one pattern are one value.
namespace lockstep::generators::idiom {

enum class Form : uint8_t {
  // Leaves.
  Integer,       ///< x y z w
  Float,         ///< a b c
  Scalar,        ///< s t: one lane's worth
  Count,         ///< n m: below the width
  Condition,     ///< p q
  Constant,      ///< C D E
  CountConstant, ///< K J
  PowerOfTwo,    ///< P Q
  LowMask,       ///< M N
  FloatConstant, ///< F G
  Width,         ///< W
  Least,         ///< MIN
  Greatest,      ///< MAX
  Number,        ///< 7, -1, 0xff
  RepeatedByte,  ///< *55
  FloatNumber,   ///< 1.0, -0.0, inf, nan
  // With operands.
  Plain, ///< an op of the table, or a predicate
  Not,
  Negate,
  Flag,       ///< the second result of its operand
  Wide,       ///< its operand, one width up
  ExtendBool, ///< zbool, sbool
  LowBit,     ///< truncation to i1
  AsInteger,  ///< a bitcast of floats, lane by lane
  AsFloat,
  Packed, ///< a bitcast of a whole vector to one integer
  Recut,  ///< a bitcast to lanes of another width
  Uncut,  ///< and back
};

/// One thing that a word may stand for.
struct Meaning {
  Form form = Form::Plain;
  Op op{};
  Predicate predicate = Predicate::None;
};

struct Node {
  std::string_view word;
  /// Several for `add|sub`, or a class such as `shift`.
  std::vector<Meaning> meanings;
  Flags flags = kNoFlags;
  double number = 0;
  std::vector<uint32_t> operands;
  /// Whether it takes whatever type its neighbours have.
  bool adaptable = false;
  /// How many widths below and above its own it reaches through integer casts.
  int below = 0;
  int above = 0;
};

struct Pattern {
  std::string_view text;
  /// Operands before their users, so the last is the root.
  std::vector<Node> nodes;
};

/// How many widths above a cast's result its operand is.
int levelStep(const Meaning &meaning);

/// Patterns one after another, with `#` comments. They refer to `text`, which must outlive them.
Result<std::vector<Pattern>> parsePatterns(std::string_view text);

} // namespace lockstep::generators::idiom
