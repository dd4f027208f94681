#pragma once

#include "oracle/judge/check.h"

#include <string>

namespace lockstep::fuzz {

/// The first line of what a crashing compiler said, less the numbers, types, names and folders that
/// differ between two crashes of one cause. Empty for a bare signal and for other kinds of failure.
std::string crashMessage(const oracle::Disagreement &disagreement);

/// The same kind, and the same `crashMessage`.
bool failsAlike(const oracle::Disagreement &one, const oracle::Disagreement &other);

} // namespace lockstep::fuzz
