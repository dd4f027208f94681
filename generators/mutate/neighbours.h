#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"
#include "oracle/case/profile.h"

#include <cstdint>
#include <vector>

// Many variations of one small `.lir` case, as the functions of one case, which costs a compiler
// far less than a case for each. They keep a few calls, which may be undefined, and state nothing.
namespace lockstep::generators {

/// The function with what it needs, and its calls.
oracle::Case isolate(oracle::Case subject, FunctionId function);

/// Up to `count` parts of the case: its functions or, if it calls one, what each of its stores
/// needs. No call if it is all one part.
oracle::Case piecesOf(const oracle::Case &parent, uint32_t count, Random &random);

struct Neighbourhood {
  /// Some neighbours get its expressions grafted on.
  const Module &donor;
  const oracle::Profile &avoided;
  uint32_t count = 1;
  /// For a parent of one block. Its neighbours get no other, and many get all their terms redrawn.
  bool staysStraight = false;
};

/// Up to `count` distinct functions, each an edit or two away from one of the parent's.
oracle::Case neighboursOf(const oracle::Case &parent, const Neighbourhood &wanted, Random &random);

} // namespace lockstep::generators
