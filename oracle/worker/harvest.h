#pragma once

#include "oracle/machine/coverage/block_watch.h"
#include "oracle/worker/case_source.h"
#include "oracle/worker/worker_setup.h"

#include <vector>

namespace lockstep::oracle {

/// Claims the blocks that a case has reached, if it passed. Otherwise they are left to another, as
/// the neighbours of a failing case would mostly fail in the same way.
std::vector<Reach> harvest(const SourcedCase &made, const CheckedCase &checked, BlockWatch &watch,
                           const Guidance &guidance);

} // namespace lockstep::oracle
