#pragma once

#include "fuzz/conform/scorecard.h"
#include "fuzz/conform/sweep_source.h"
#include "oracle/worker/prober.h"

namespace lockstep::fuzz {

/// Scores the cells of one batch on every engine. Where a crash, a hang or a refusal hides the
/// other cells, it splits the batch. Of the verdict's disagreements, it leaves those that no cell
/// shows alone. Different batches may be marked at the same time.
void markBatch(const SweepSource &source, oracle::CheckedCase &checked, oracle::Prober &prober,
               Scorecard &scorecard);

} // namespace lockstep::fuzz
