#pragma once

#include "generators/kaleidoscope/ast.h"

#include <lockstep/result.h>

#include <string_view>

namespace lockstep::generators::kaleidoscope {

/// Checks only the syntax. Names are the business of lowering.
Result<Program> parse(std::string_view source);

} // namespace lockstep::generators::kaleidoscope
