#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Short programs whose accesses meet, as passes that forward, merge and delete them expect.
Candidate makeMemoryCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
