#pragma once

#include "oracle/case/profile.h"
#include "oracle/case/target.h"
#include "oracle/formats/harness/llvm_harness.h"

#include <lockstep/result.h>

// Whether machine code of a module as it was written can run on a target, and mean there what it
// means in the reference.
namespace lockstep::oracle {

/// Whether a module with this triple is for the target.
bool isTripleOf(const Target &target, const llvm::Triple &triple);

/// Its `target-features`, each with its sign.
std::vector<std::string> featuresNamedBy(const llvm::Function &function);

/// Whether the outcomes of a case may depend on the length of scalable vectors.
bool dependsOnVscale(const Case &subject);
/// For a machine that has none.
Result<void> refuseScalable(const Case &subject);

/// Refuses, by name, what cannot run. For another target than the host, the module must have been
/// moved there.
Result<void> fitToTarget(LlvmHarness &harness, const Target &target, unsigned release);

/// As `Profile::firstAvoidedIn`, for either kind of case.
std::optional<std::string_view> firstAvoidedIn(const Case &subject, const Profile &profile);

} // namespace lockstep::oracle
