#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Larger functions with control flow, aliasing memory, calls and register pressure.
Candidate makeProgramCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
