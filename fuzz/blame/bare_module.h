#pragma once

#include "oracle/case/case.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/formats/llvm_dialect.h"
#include "oracle/judge/check.h"

#include <optional>
#include <string>

// A case as an LLVM developer wants it: its functions in LLVM IR, and no harness.
namespace lockstep::fuzz {

/// It keeps the table of addresses only if a symbol would be lost to the optimiser without.
oracle::ReadModule bareModuleOf(const oracle::Case &subject);

/// Without the lines that name its file. Empty if the release cannot read it. The module is left
/// invalid.
std::string bareTextOf(llvm::Module &module, oracle::LlvmDialect dialect);

/// What has become of a bare module, as a case with the calls of the one that it came from. Nothing
/// if they no longer fit, or are undefined.
std::optional<oracle::Case> caseFromBare(const oracle::Case &before, llvm::Module &module,
                                         const oracle::ReferenceLimits &limits = {});

} // namespace lockstep::fuzz
