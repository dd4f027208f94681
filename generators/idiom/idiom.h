#pragma once

#include "generators/values/candidate.h"
#include "generators/writer/scribe.h"

#include <span>

namespace lockstep::generators {

/// The short patterns that optimisers match, mutated and composed, at every width.
Candidate makeIdiomCase(Random &random, const Profile &profile);

/// Adds a function of those patterns on integers of at least 2 bits, and of widths near that.
void writeNarrowIdioms(CaseWriter &owner, unsigned width);

/// Writes one of those patterns on some scalars, and puts its result in scope.
void writeIdiomOn(Scribe &scribe, std::span<const Value> inputs);

} // namespace lockstep::generators
