#pragma once

#include "generators/writer/scribe.h"

namespace lockstep::generators {

/// Defines one or two small internal functions, which may call themselves and each other with
/// their arguments exchanged or constant. Then calls them, and puts the results in scope.
void writeHelperCalls(Scribe &scribe);

} // namespace lockstep::generators
