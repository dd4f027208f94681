#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Short expressions on vectors and masks, and lane accesses through memory.
Candidate makeVectorCase(Random &random, const Profile &profile);

/// Shuffles of vectors that fill registers, with the ops that a code generator joins them with.
Candidate makeShuffleCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
