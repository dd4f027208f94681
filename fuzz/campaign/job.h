#pragma once

#include "fuzz/campaign/run_state.h"
#include "oracle/worker/worker.h"

namespace lockstep::fuzz {

/// One thread's share of a run: takes batches of cases until they or the time run out, and looks
/// into each disagreement as it comes.
void runJob(RunState &run, oracle::Worker &worker);

} // namespace lockstep::fuzz
