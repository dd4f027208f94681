#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Atomic operations in one thread, on cells that have neighbours.
Candidate makeAtomicCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
