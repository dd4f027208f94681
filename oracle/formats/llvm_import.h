#pragma once

#include "oracle/case/case.h"
#include "oracle/case/entries.h"
#include "oracle/formats/harness/driven_module.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

// How compilers that do not read LLVM IR get an LLVM case. Promises are dropped on the way, which
// is sound. What our IR cannot say is refused by name.
namespace lockstep::oracle {

/// A `.lir` case with the same calls, in which the stubs are ordinary functions. An error gives
/// the line. A case that is `.lir` already comes back as it is.
Result<Case> importCase(const Case &subject);

/// As `addEntries` and `addDriverHooks`, with only what the calls can reach.
Result<Harness> importHarness(const Case &subject);
Result<DrivenModule> importDriven(const Case &subject);

/// As `makeSelfChecking`, for either kind of case.
Result<Module> importSelfChecking(const Case &subject);

} // namespace lockstep::oracle
