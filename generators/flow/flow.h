#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Small graphs of blocks that set a few flags and states, and branch on them.
Candidate makeFlowCase(Random &random, const Profile &profile);

/// Such graphs, whose statements access a few tiny objects.
Candidate makeAliasCase(Random &random, const Profile &profile);

/// Small functions that pass states and pointers to each other, and to themselves. In calls.cpp.
Candidate makeCallsCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
