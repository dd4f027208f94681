#pragma once

#include "oracle/case/stub_plan.h"

#include <lockstep/op.h>

namespace lockstep::oracle {

/// Adds the stub of a declaration to `stubs`, unless it allocates in a way that the host cannot.
void defineStub(const llvm::Function &declaration, FunctionId id, const StubPlan &plan,
                llvm::Module &stubs);

/// Makes a function pass vectors as `model` does.
void copyCpuAttributes(const llvm::Function &model, llvm::Function &function);

} // namespace lockstep::oracle
