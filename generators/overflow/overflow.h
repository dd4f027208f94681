#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Checked arithmetic, with its flags consumed in every way.
Candidate makeOverflowCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
