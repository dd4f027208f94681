#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Short integer expressions at every width, over arguments and related constants.
Candidate makeFoldCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
