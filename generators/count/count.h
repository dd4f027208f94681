#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Loops that do little but count, in any way at all, which is what scalar evolution works on.
Candidate makeCountCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
