#pragma once

#include "generators/writer/scribe.h"

namespace lockstep::generators {

/// Adds a ring of functions that tail-call each other a few times, permuting their arguments, and
/// calls it.
void writeTailCalls(Scribe &scribe);

} // namespace lockstep::generators
