#pragma once

#include "generators/values/random.h"

#include <lockstep/op.h>
#include <lockstep/type.h>

// Runs single ops backwards, for the solvers of inputs.
namespace lockstep::generators {

/// The operand of an op that is solved for.
struct Unknown {
  unsigned side;
  unsigned width;
  Bits current;
  /// The other operand of a binary op, or the count of a funnel shift.
  Bits other;
};

/// The operand with which `op` gives `wanted`. For an op that has no inverse here, `wanted`
/// itself is as good a guess as any, and right for min, max, extensions and identities.
Bits undoArithmetic(Op op, const Unknown &x, Bits wanted, unsigned resultWidth);

/// Where a binary op changes its behaviour. For most, that is where its operands meet.
Bits edgeOfBinary(Random &random, Op op, const Unknown &x);

} // namespace lockstep::generators
