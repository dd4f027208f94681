#pragma once

#include "generators/values/candidate.h"

namespace lockstep::generators {

/// Threads that race, of one of the three kinds below.
Candidate makeConcurrentCase(Random &random, const Profile &profile);

/// What the `atomic` generator writes, against threads that change its cell or the bytes beside it.
Candidate makeInterferenceCase(Random &random, const Profile &profile);
/// A cycle of ordering edges, with about as much ordering as it takes to forbid the cycle.
Candidate makeLitmusCase(Random &random);
/// Short loops that count, retry, lock or wait.
Candidate makeContentionCase(Random &random);

} // namespace lockstep::generators
