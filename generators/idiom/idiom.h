#pragma once

#include "generators/values/candidate.h"
#include "generators/writer/scribe.h"

#include <span>

namespace lockstep::generators {

/// The short patterns that optimisers match, mutated and composed, at every width.
Candidate makeIdiomCase(Random &random, const Profile &profile);

/// Writes one of those patterns on some scalars, and puts its result in scope.
void writeIdiomOn(Scribe &scribe, std::span<const Value> inputs);

} // namespace lockstep::generators
