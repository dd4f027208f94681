#pragma once

#include "generators/writer/branches.h"
#include "generators/writer/scribe.h"

namespace lockstep::generators {

/// Keeps up to more values than there are registers, of mixed types, live across `body`, and then
/// uses each of them.
void writeUnderPressure(Scribe &scribe, BodyWriter body);

} // namespace lockstep::generators
