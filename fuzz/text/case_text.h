#pragma once

#include "oracle/case/case.h"
#include "oracle/judge/check.h"

#include <string>

namespace lockstep::fuzz {

/// A line for each call with its right outcome, and after it what the call prints.
std::string formatTranscript(const oracle::Case &subject, const oracle::Answers &answers);

/// Its kind, then what was expected and got on indented lines. `call` may be empty.
std::string formatDisagreement(const oracle::Disagreement &disagreement, std::string_view call);

/// The call that goes wrong in a case given as `.lir`, or empty.
std::string failingCallIn(std::string_view text, const oracle::Disagreement &disagreement);

} // namespace lockstep::fuzz
