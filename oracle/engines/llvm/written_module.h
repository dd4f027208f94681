#pragma once

#include "oracle/case/target.h"
#include "oracle/engines/llvm/llvm_options.h"
#include "oracle/formats/harness/llvm_harness.h"
#include "oracle/formats/llvm_dialect.h"

#include <lockstep/result.h>

#include <string>

// An LLVM case on its way to one of LLVM's own compilers.
namespace lockstep::oracle {

/// With the address table, for `interpret`.
LlvmHarness harnessToInterpret(const Case &subject, llvm::LLVMContext &context);

/// Without wrappers yet, and with stubs that leave nothing undefined but what the host and the
/// runtime library have. An error says why the target cannot run it.
Result<LlvmHarness> harnessToRun(const Case &subject, llvm::LLVMContext &context,
                                 const Target &target, unsigned release);

/// With the flags that were drawn for the case. Under `interpret`, a module keeps its own triple,
/// and the CPU holds only if that is for x86-64.
LlvmOptions optionsFor(const Case &subject, LlvmOptions options);

/// Refuses a function whose own CPU or features the host lacks.
Result<void> checkHostRuns(const llvm::Module &module, const LlvmOptions &options);

/// A whole program that needs no driver: it exits with 0 if the calls do what the case states.
Result<std::string> writtenProgram(const Case &subject, LlvmDialect dialect);

} // namespace lockstep::oracle
