#pragma once

#include "generators/kaleidoscope/ast.h"
#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <cstdint>
#include <string_view>

namespace lockstep::generators::kaleidoscope {

/// A `.ks` file: its top-level expressions and then its run lines are the calls.
Result<oracle::Case> parseCase(std::string_view source);

/// Makes the call state what the source itself gives, if that takes at most `steps`.
bool stateEvaluation(const Program &program, const Module &module, oracle::Call &call,
                     uint64_t steps);

} // namespace lockstep::generators::kaleidoscope
