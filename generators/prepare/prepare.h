#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <string_view>

namespace lockstep::generators {

/// Whether a pipeline, as `passes=` takes it, has this very pass.
bool hasPass(std::string_view pipeline, std::string_view pass);

/// A case of either kind as some of LLVM's early passes leave it, and perhaps with hints for its
/// loops. No pass of `underTest` is among them. Its calls are not yet known to be defined.
///
/// LLVM runs in a child, as it may crash or hang.
Result<oracle::Case> prepare(const oracle::Case &subject, std::string_view underTest,
                             Random &random);

} // namespace lockstep::generators
