#pragma once

#include "fuzz/guided/plan.h"
#include "generators/values/random.h"
#include "oracle/case/profile.h"
#include "oracle/worker/case_source.h"

#include <optional>

// What workers do for evolution.
namespace lockstep::fuzz {

/// Nothing if the parent is gone, or gives no case that has a defined call.
std::optional<oracle::SourcedCase> runErrand(const Errand &errand, const oracle::Profile &avoided,
                                             bool admitsLlvm, generators::Random &random);

/// What is kept of a case: one of the functions that it calls or, with no id, all of them. Few
/// calls stay, as mutants get new ones.
oracle::Case cutDown(const oracle::Case &subject, FunctionId function);

} // namespace lockstep::fuzz
