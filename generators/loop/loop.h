#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Loops over arrays, as loop optimisers and vectorisers expect them.
Candidate makeLoopCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
