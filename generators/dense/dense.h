#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Any two or three ops on integers so narrow that every input can be tried.
Candidate makeDenseCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
