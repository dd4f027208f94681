#pragma once

#include "oracle/formats/lowered/lowered.h"

namespace lockstep::oracle {

/// Rewrites, in plain arithmetic, those of these scalar ops that a format lacks although our own
/// backend selects them: funnel shifts, high products, the overflow ops, integer minima and maxima,
/// `abs`, `bswap`, `copysign`, and `ctlz` and `cttz` of what may be zero.
void expandOps(ir::Body &body, const InstructionTest &lacks);

} // namespace lockstep::oracle
