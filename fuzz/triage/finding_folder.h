#pragma once

#include "fuzz/store/out_folder.h"
#include "fuzz/triage/finding.h"
#include "oracle/engine/engine.h"
#include "oracle/worker/worker.h"

#include <lockstep/result.h>

#include <span>

namespace lockstep::fuzz {

/// Writes a whole finding's folder, out of sight. If `repro` has a script it is run in `worker`,
/// and what it did is put into `finding` and into the report.
Result<Draft> draftFinding(OutFolder &out, Finding &finding,
                           std::span<const oracle::ReproFile> repro, oracle::Worker &worker);

} // namespace lockstep::fuzz
