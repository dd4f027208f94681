#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Rows of nearly equal scalar work, which an SLP vectoriser joins into vectors.
Candidate makeLanesCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
