#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

namespace lockstep::generators {

/// Gives each function that the case calls as many inputs as a generated one has. If it calls
/// none, every exported function gets them, with a new global for pointers to point into. Some
/// calls may be undefined. A case with threads is left alone.
void addInputs(oracle::Case &subject, Random &random);

} // namespace lockstep::generators
