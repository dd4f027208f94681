#pragma once

#include "oracle/formats/harness/llvm_harness.h"

namespace lockstep::oracle {

/// Makes of the harness what `makeSelfChecking` makes of a `.lir` case, stubs included.
void addSelfCheck(const Case &subject, LlvmHarness &harness);

} // namespace lockstep::oracle
