#pragma once

#include "fuzz/refine/pairs.h"
#include "oracle/reference/refinement.h"

#include <string>

namespace lockstep::fuzz {

/// Runs a call that goes wrong once more, and shows its inputs, each value on both sides, and how
/// the outcomes differ. `outline` is that of the source which `refinement` judges by.
std::string showCounterexample(const RewritePair &pair, const Module &outline,
                               oracle::Refinement &refinement, const oracle::Call &call);

} // namespace lockstep::fuzz
