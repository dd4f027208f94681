#pragma once

#include "generators/kaleidoscope/ast.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Runs the source itself, and shares nothing with the lowering: a wrong lowering is then a finding
// even when every engine agrees on it.
namespace lockstep::generators::kaleidoscope {

struct Evaluation {
  double result = 0;
  std::string output;
};

/// For a program that lowers. Nothing if it takes more steps than this, or recurses too deep.
std::optional<Evaluation> evaluate(const Program &program, std::string_view function,
                                   std::span<const double> arguments, uint64_t steps);

} // namespace lockstep::generators::kaleidoscope
