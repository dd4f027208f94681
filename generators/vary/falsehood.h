#pragma once

#include "backend/ir/body.h"
#include "generators/values/random.h"
#include "oracle/case/case.h"

#include <optional>

// What it takes to add code that a compiler must reckon with, and no call runs or uses.
namespace lockstep::generators {

/// `parameter PREDICATE bound`, which is false in every call.
struct Falsehood {
  uint32_t parameter = 0;
  Type type;
  Predicate predicate = Predicate::Eq;
  Bits bound = 0;

  /// The comparison, which is in no block yet.
  Value create(ir::Body &body) const;
};

/// Nothing if the parameter that it drew takes every value, or gets some from other code.
std::optional<Falsehood> drawFalsehood(const oracle::Case &subject, FunctionId function,
                                       Random &random);

/// Slots must stay in the entry block, phis first in theirs, and a `musttail` call by its `ret`.
bool canSplitBefore(const ir::Body &body, Value instruction);

} // namespace lockstep::generators
