#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

namespace lockstep::generators {

/// Draws about half of all the constants and flags anew, and leaves the ops. A rewrite matches the
/// ops, and is wrong where its conditions on the rest are, which may need several to change at
/// once.
void redrawTerms(oracle::Case &subject, Random &random);

} // namespace lockstep::generators
