#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Short expressions on floats, with conversions to and from integers.
Candidate makeFloatCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
