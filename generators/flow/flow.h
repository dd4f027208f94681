#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Small graphs of blocks that set a few flags and states, and branch on them.
Candidate makeFlowCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
