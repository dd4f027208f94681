#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

namespace lockstep::generators {

/// Passes a value that is no constant through one more step on its way to a user. A rewrite often
/// asks an analysis about its operands, and that has a rule of its own for each op.
void interpose(oracle::Case &subject, Random &random);

} // namespace lockstep::generators
