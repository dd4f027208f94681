#pragma once

#include "generators/mutate/edits.h"

#include <string_view>

namespace lockstep::generators {

/// A global of this name, if the case has one, is where edits may store values.
inline constexpr std::string_view kSpareGlobal = "spare";

/// An edit after which a rewrite that fired is likely to fire again, on other terms: another width,
/// lane count, constant, flag, signedness or number of uses.
Edit pickNearEdit(Random &random);

/// Scales the integers down to where a few dozen constants and inputs are all that there are.
void narrowToFewBits(oracle::Case &subject, Random &random);

} // namespace lockstep::generators
