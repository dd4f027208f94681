#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// One op in each strand, with ops and kinds of type drawn evenly.
Candidate makeSingleCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
