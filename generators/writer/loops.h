#pragma once

#include "generators/writer/branches.h"
#include "generators/writer/memory.h"
#include "generators/writer/scribe.h"

#include <cstdint>

// Control flow that goes round, and still ends.
namespace lockstep::generators {

/// A counted loop of at most `maxTrips` trips, tested at its top or bottom. It carries values in
/// phis, which may exchange them.
void writeLoop(Scribe &scribe, Memory &memory, uint32_t maxTrips, BodyWriter body);

enum class ComputedGoto : bool { Never, Sometimes };

/// A few blocks that branch and switch to each other at random, so that loops have several entries.
/// They pass values on through phis, and go backward only while some fuel lasts.
void writeTangle(Scribe &scribe, ComputedGoto computedGoto, BodyWriter body);

} // namespace lockstep::generators
