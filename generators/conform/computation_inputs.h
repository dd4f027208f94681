#pragma once

#include "generators/conform/boundary_values.h"
#include "generators/conform/forms.h"

#include <string_view>
#include <vector>

namespace lockstep::generators::conform {

/// Where an operand comes from. The letters are those in a cell's name.
inline constexpr char kOpaque = 'x';
inline constexpr char kConstant = 'c';
inline constexpr char kFromMemory = 'm';
inline constexpr char kSameAsBefore = 's';

struct ComputationInputs {
  /// The constant operands, for each time that the function computes the form.
  std::vector<Row> constants;
  /// The opaque and loaded operands, for each call. A pointer is an offset.
  std::vector<Row> calls;
};

/// `sources` has a letter for each operand.
ComputationInputs inputsFor(const Form &form, std::string_view sources);

/// Whether the calls are every pair of two bytes, or nearly as many.
bool hasManyCalls(const Form &form, std::string_view sources);

} // namespace lockstep::generators::conform
