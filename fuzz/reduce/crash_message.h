#pragma once

#include "oracle/judge/check.h"

#include <string>

namespace lockstep::fuzz {

/// The telling line of what a crashing compiler said, less the numbers, types, names and folders
/// that differ between two crashes of one cause. Empty for a bare signal and for other kinds of
/// failure.
std::string crashMessage(const oracle::Disagreement &disagreement);

/// That line as it was written. Empty if it only says that there was a crash.
std::string crashWords(const oracle::Disagreement &disagreement);

/// Where in its own source the compiler says that it crashed, such as "lower.rs:120", or empty.
std::string crashPlace(const oracle::Disagreement &disagreement);

/// The same kind, `crashMessage` and `crashPlace`, or any two complaints of LLVM's verifier.
bool failsAlike(const oracle::Disagreement &one, const oracle::Disagreement &other);

/// Whether LLVM's verifier refuses what its passes have made.
bool leavesBrokenModule(const oracle::Disagreement &disagreement);

} // namespace lockstep::fuzz
