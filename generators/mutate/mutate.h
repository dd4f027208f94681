#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"
#include "oracle/reference/reference.h"

#include <optional>

namespace lockstep::generators {

/// An edit often makes a loop endless, and that must be cheap to find out.
inline constexpr oracle::ReferenceLimits kMutantLimits{.steps = 30'000};

/// A valid case that differs from `parent` by a few small edits. It keeps only the calls that are
/// still defined, and states no outcome. Nothing if no edit that was tried left a call.
/// With a `donor`, some edits graft its expressions on.
std::optional<oracle::Case> mutate(const oracle::Case &parent, Random &random,
                                   const Module *donor = nullptr);

} // namespace lockstep::generators
