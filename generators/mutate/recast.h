#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

#include <optional>

namespace lockstep::generators {

/// A vector's bits in other lanes, if both are of the widths that front ends emit.
std::optional<Type> drawRecut(Type type, Random &random);

/// Computes an operand at another type, and casts it back: wider or narrower, or in lanes that are
/// cut another way. A rewrite that looks through a cast must not forget that it did.
void recast(oracle::Case &subject, Random &random);

} // namespace lockstep::generators
