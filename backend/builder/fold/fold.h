#pragma once

#include "backend/builder/fold/expression.h"
#include "backend/ir/body.h"

#include <lockstep/builder.h>

#include <optional>

// Constant folding. It shares no arithmetic with the reference, or a mistake in it would not show.
// Where flags make a result poison, the plain result stands for it.
namespace lockstep::builder {

/// For an expression whose operands are all constants. Nothing where it is undefined.
std::optional<ValuePair> foldConstants(ir::Body &body, const Expression &expression,
                                       ir::ResultTypes types);

/// One lane's results. Bits above the width may be set: making a constant clears them.
struct LaneResults {
  Bits first = 0;
  Bits second = 0;
};

using LaneOperands = std::array<Bits, Expression::kMaxOperands>;

std::optional<LaneResults> foldInteger(Op op, unsigned width, const LaneOperands &operands);
bool compareIntegers(Predicate predicate, unsigned width, Bits x, Bits y);

LaneResults foldFloat(Op op, Type type, const LaneOperands &operands);
bool compareFloats(Predicate predicate, Type type, Bits x, Bits y);

/// Every cast but `bitcast`.
Bits foldCast(Op op, Type from, Type to, Bits x);

} // namespace lockstep::builder
