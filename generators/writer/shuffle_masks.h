#pragma once

#include "generators/values/random.h"

#include <lockstep/type.h>

#include <vector>

namespace lockstep::generators {

/// `count` picks from two vectors of `lanes` lanes each. Most follow a pattern that some machine
/// instruction has, such as a blend, an interleave or a rotation, and some just miss it.
std::vector<Bits> drawShuffleMask(Random &random, unsigned lanes, unsigned count);

} // namespace lockstep::generators
