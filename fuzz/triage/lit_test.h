#pragma once

#include "fuzz/triage/finding.h"

#include <string>

namespace lockstep::fuzz {

/// `test.ll`, for a finding that has exhibits. What a mended compiler makes is not known yet, so
/// the test fails on the very code that was found wrong, and on a crash.
std::string litTestFor(const Finding &finding);

} // namespace lockstep::fuzz
