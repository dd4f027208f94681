#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

// Changes that leave the outcome of every call as it is, and so suit the cases of any generator.
namespace lockstep::generators {

/// A call in a loop stops a vectoriser.
enum class Outlining : bool { Usual, Rare };

/// Makes some of the changes below, in some cases. It leaves races as they are.
void vary(oracle::Case &subject, Random &random, Outlining outlining);

/// Moves a few neighbouring instructions into a new function. What they use becomes its arguments,
/// some constants too, by value or by reference. False if the place that it drew has none to move.
bool outlineInstructions(Module &module, FunctionId function, Random &random);

/// Adds a branch that no call takes, to a block whose behaviour is undefined. False if the calls
/// leave no way to tell.
bool addUntakenPath(oracle::Case &subject, FunctionId function, Random &random);

/// Gives a few neighbouring instructions twins that promise more, or differ slightly. They stand on
/// a path that no call takes, or on the side of a select that none chooses. False as above.
bool addTwins(oracle::Case &subject, FunctionId function, Random &random);

/// Freezes some computed operands. A result that was poison may then be some value instead.
bool freezeOperands(Module &module, FunctionId function, Random &random);

} // namespace lockstep::generators
