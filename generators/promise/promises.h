#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"
#include "oracle/judge/check.h"

#include <lockstep/result.h>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::generators {

/// Whether a case loses nothing as an LLVM module: it has no races, states no outcomes, and is not
/// split between engines.
bool canLift(const oracle::Case &subject);

/// A `.lir` case as an LLVM module with the same calls. `edit` may change the module on the way.
Result<oracle::Case> liftToLlvm(const oracle::Case &subject,
                                llvm::function_ref<void(llvm::Module &)> edit = nullptr);

/// Makes a case of either kind an LLVM module with attributes, metadata, flags and assumptions that
/// the reference shows to hold, and with hints for its loops. Most are drawn tight around a few of
/// the calls. Other calls may get poison in their outcome, and those that become undefined are
/// dropped.
///
/// `answers` are those of the calls, before and after. If it returns false, nothing has changed.
bool addPromises(oracle::Case &subject, oracle::Answers &answers,
                 const oracle::ReferenceLimits &limits, Random &random);

} // namespace lockstep::generators
