#pragma once

#include "generators/writer/scribe.h"

namespace lockstep::generators {

/// Loads from a new constant array whose contents have a pattern, and puts the result in scope.
/// Optimisers turn such a load, or a test of it, into arithmetic on the index.
void lookUpInTable(Scribe &scribe);

} // namespace lockstep::generators
