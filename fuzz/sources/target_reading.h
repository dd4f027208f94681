#pragma once

#include "oracle/case/case.h"
#include "oracle/case/target.h"

#include <optional>
#include <span>

namespace lockstep::fuzz {

/// An LLVM module that names no target is taken for x86-64's. If its run lines do not hold there,
/// this gives it as a module for the first destination on which they do, if there is one.
std::optional<oracle::Case> readForTarget(const oracle::Case &subject,
                                          std::span<const oracle::Destination> destinations);

} // namespace lockstep::fuzz
