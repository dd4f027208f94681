#pragma once

#include "oracle/reference/memory/memory.h"
#include "oracle/reference/program/routine.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace lockstep::oracle {

/// Decides the checks for overlap that a vectoriser puts before a loop. Their parts depend on where
/// two objects lie, but their answer does not, as objects never overlap:
///
///     a < bEnd && b < aEnd          (unsigned) (a - b + c) < size
///
/// `test` is an `i1` that has just come out unspecified. `laneOf` gives what a value that dominates
/// it is now, which by dominance is what it was when its users ran.
std::optional<bool> decideOverlapCheck(const Routine &routine, Place test, const Memory &memory,
                                       llvm::function_ref<const Lane &(Place)> laneOf);

} // namespace lockstep::oracle
