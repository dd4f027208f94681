#pragma once

#include "oracle/case/target.h"
#include "oracle/formats/harness/llvm_harness.h"

namespace lockstep::oracle {

/// Makes of the harness what `makeSelfChecking` makes of a `.lir` case, stubs included.
void addSelfCheck(const Case &subject, LlvmHarness &harness, const Target &target);

} // namespace lockstep::oracle
