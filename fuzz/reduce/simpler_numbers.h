#pragma once

#include "oracle/case/case.h"

#include <vector>

// Values of lower `intricacy` than a given one, the simplest first.
namespace lockstep::fuzz {

/// For a constant, where each costs a probe.
std::vector<oracle::Datum> fewSimplerThan(const oracle::Datum &datum);
/// For an input, where they all share one.
std::vector<oracle::Datum> manySimplerThan(const oracle::Datum &datum);

} // namespace lockstep::fuzz
