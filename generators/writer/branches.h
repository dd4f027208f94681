#pragma once

#include "generators/writer/scribe.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

// Control flow that only goes forward, through which values stay certain.
namespace lockstep::generators {

/// Writes the statements of one arm or loop body, and leaves its last block open.
using BodyWriter = llvm::function_ref<void()>;

/// Branches on an `i1` to one or two arms, and merges what they compute with phis.
void writeIf(Scribe &scribe, Value condition, BodyWriter body);

/// Likewise for a dense or sparse switch on a scalar integer. Some cases share an arm.
void writeSwitch(Scribe &scribe, Value selector, BodyWriter body);

/// Distinct constants for a switch on `selector`, at most `count`.
std::vector<Value> drawCaseValues(Scribe &scribe, Value selector, unsigned count);

} // namespace lockstep::generators
