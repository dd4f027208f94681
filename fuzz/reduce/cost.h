#pragma once

#include "oracle/case/case.h"

#include <compare>
#include <cstdint>

namespace lockstep::fuzz {

/// What reduction minimises, the weightiest first. Every step lowers it, so reduction ends.
struct Cost {
  uint64_t size = 0;        ///< instructions, blocks, functions and globals
  uint64_t prominence = 0;  ///< a cast is simpler than a sum, and that than one with two results
  uint64_t types = 0;       ///< of results and operands; odd sizes cost more than any common one
  uint64_t constants = 0;   ///< operands that an argument could stand for
  uint64_t marks = 0;       ///< flags, attributes and branch targets
  uint64_t data = 0;        ///< calls, parameters, results and bytes of globals
  uint64_t passedTypes = 0; ///< of parameters and results, used or not
  uint64_t numbers = 0;     ///< the `intricacy` of constants, inputs and initial contents

  auto operator<=>(const Cost &) const = default;
};

/// With such an operand, a failure tends to hang on what a register happens to hold.
constexpr bool isUnspecified(Op op) { return op == Op::Poison || op == Op::Undef; }

Cost costOf(const oracle::Case &subject);

/// How hard a number is on a reader: 0 is easiest, then 1 and -1, then short runs of bits.
uint64_t intricacy(const oracle::Datum &datum);

} // namespace lockstep::fuzz
