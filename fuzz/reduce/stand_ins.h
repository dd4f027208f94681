#pragma once

#include "fuzz/reduce/trace.h"
#include "oracle/case/case.h"

#include <cstdint>
#include <span>

namespace lockstep::fuzz {

enum class StandIn : uint8_t {
  Constant,
  /// A new parameter, which no compiler can fold. A constant where the signature is fixed.
  Argument
};

/// Whether an instruction is no terminator, and all its results can be written down.
bool hasStandIn(const Module &module, const Trace &trace, Site instruction);

/// Removes instructions that `hasStandIn`, and gives their users the values that they last had.
/// The trace is of the case before any edit.
void replaceByObserved(oracle::Case &subject, const Trace &trace, std::span<const Site> sites,
                       StandIn standIn, bool removeDeadCode);

} // namespace lockstep::fuzz
