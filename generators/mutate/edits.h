#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

#include <span>

namespace lockstep::generators {

/// Changes one thing in a valid case that has a call. It may find nothing to change, and it may
/// leave the case invalid or undefined: the verifier and the reference decide what is kept.
using Edit = void (*)(oracle::Case &subject, Random &random);

std::span<const Edit> allEdits();

/// Crossover: an edit that passes an operand through a copy of one of the donor's expressions.
void graft(oracle::Case &subject, const Module &donor, Random &random);

} // namespace lockstep::generators
