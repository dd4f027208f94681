#pragma once

#include "oracle/formats/harness/llvm_harness.h"

namespace lockstep::oracle {

/// The driver has its own names for some host functions. This gives the stubs a function that leads
/// there from each name that the module uses, so that the optimiser still knows `printf`.
void forwardToDriver(LlvmHarness &harness);

} // namespace lockstep::oracle
