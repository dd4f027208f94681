#pragma once

#include "generators/writer/scribe.h"

namespace lockstep::generators {

/// Writes one atomic operation, a fence or a compare-and-swap loop on the number of `type` behind
/// an aligned pointer. Its results may be used, tested or ignored.
void writeAtomic(Scribe &scribe, Value pointer, Type type);

} // namespace lockstep::generators
