#pragma once

#include "oracle/case/case.h"

namespace lockstep::generators {

/// Whether it is one block that returns, and calls nothing.
bool canBePacked(const Module &module, FunctionId function);

/// Joins such functions of those that a `.lir` case calls, several to a function. A compiler
/// spends as long on a function and its entry as on some seventy instructions, so short ones then
/// cost a fraction. Each keeps arguments and calls of its own, so that no value gains a use, and
/// stores its results apart. The calls should be defined, as one that is not spoils its fellows.
void packFunctions(oracle::Case &subject);

} // namespace lockstep::generators
