#pragma once

#include "fuzz/triage/finding.h"

#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// `report.md`: ready to paste into a bug tracker.
std::string formatReport(const Finding &finding);

/// "right", "wrong", "unsupported" or "not tried".
std::string_view describeVariant(oracle::Probe::Status status);

} // namespace lockstep::fuzz
