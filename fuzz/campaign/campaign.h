#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/store/summary.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/case_source.h"

#include <lockstep/result.h>

namespace lockstep::fuzz {

/// Checks the cases of a source on several jobs, and turns their disagreements into findings. Every
/// command that runs cases comes through here. Progress and errors go to standard error as they
/// happen; the error is for a run that could not start. The program must have only one thread.
Result<Summary> runCampaign(const oracle::EngineRegistry &registry,
                            const oracle::CaseSource &source, CampaignOptions options);

} // namespace lockstep::fuzz
