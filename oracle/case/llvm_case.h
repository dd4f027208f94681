#pragma once

#include "oracle/case/case.h"
#include "oracle/case/llvm_source.h"

#include <lockstep/result.h>

#include <memory>

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

// Making cases of LLVM modules.
namespace lockstep::oracle {

/// With no calls.
Case caseOf(std::shared_ptr<const LlvmSource> source);

/// The case of an edited module, with those calls of `before` that still fit it: their functions
/// and globals are found by name, and their arguments must have the types that it takes. They state
/// nothing. An invalid module is an error.
Result<Case> withModule(const Case &before, const llvm::Module &edited);

/// One function with all that it can reach and the calls that it has, as a case of its own, without
/// debug information. It costs what that part does, however large the whole is. No other thread may
/// be using `whole`.
Result<Case> cutOut(const Case &whole, FunctionId function);

/// Of an LLVM case's module, or of a copy of it.
const llvm::Function &functionAt(const llvm::Module &module, FunctionId id);
llvm::Function &functionAt(llvm::Module &module, FunctionId id);
const llvm::GlobalVariable &globalAt(const llvm::Module &module, GlobalId id);
llvm::GlobalVariable &globalAt(llvm::Module &module, GlobalId id);

} // namespace lockstep::oracle
