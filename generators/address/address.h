#pragma once

#include "generators/values/candidate.h"
#include "generators/values/random.h"

namespace lockstep::generators {

/// Pointers as values: steps with any flags, choices, comparisons and distances, and lookups in
/// constant tables.
Candidate makeAddressCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
