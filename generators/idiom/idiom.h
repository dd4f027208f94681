#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// The short patterns that optimisers match, mutated and composed, at every width.
Candidate makeIdiomCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
