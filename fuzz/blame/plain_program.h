#pragma once

#include "fuzz/blame/workbench.h"

namespace lockstep::fuzz {

/// The blocks that the bench's tool reaches on everyday code. Each pass finds work in that, so they
/// include how it goes about any rewrite. The bench has a map.
Blocks blocksOfPlainProgram(Workbench &bench);

} // namespace lockstep::fuzz
