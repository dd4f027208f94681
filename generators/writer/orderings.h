#pragma once

#include "generators/writer/scribe.h"

namespace lockstep::generators {

/// Branches on the order of a few integers, and then asks about them again. An answer may follow
/// from the branches, or only nearly.
void writeOrderings(Scribe &scribe);

} // namespace lockstep::generators
