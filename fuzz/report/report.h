#pragma once

#include "fuzz/merge/stored.h"
#include "fuzz/merge/totals.h"

#include <string>

namespace lockstep::fuzz {

/// One page that has no script and loads nothing.
std::string htmlReport(const Stored &stored, const Totals &totals);

/// Short enough for the summary of a CI job.
std::string markdownReport(const Stored &stored, const Totals &totals);

} // namespace lockstep::fuzz
