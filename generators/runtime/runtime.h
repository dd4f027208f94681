#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Programs with what a language runtime needs: guards, dynamic stack, tail calls.
Candidate makeRuntimeCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
