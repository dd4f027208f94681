#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Calls with many and mixed arguments, whose callees may come from another engine.
Candidate makeAbiCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
