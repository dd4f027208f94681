#pragma once

#include "oracle/case/profile.h"
#include "oracle/case/target.h"
#include "oracle/formats/harness/llvm_harness.h"

#include <lockstep/result.h>

// Whether machine code of a module as it was written can run on a target, and mean there what it
// means in the reference.
namespace lockstep::oracle {

/// The data layout that a release's code generator uses, whatever the module says.
llvm::DataLayout codeLayoutOf(const Target &target, unsigned release);

/// Refuses, by name, what cannot run. A module for x86-64 or for no target is moved to any other.
Result<void> fitToTarget(LlvmHarness &harness, const Target &target, unsigned release);

/// As `Profile::firstAvoidedIn`, for either kind of case.
std::optional<std::string_view> firstAvoidedIn(const Case &subject, const Profile &profile);

} // namespace lockstep::oracle
