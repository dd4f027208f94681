#pragma once

#include <lockstep/module.h>
#include <lockstep/result.h>

namespace lockstep::ir {

/// Whether the ops that only the backend makes are accepted.
enum class LoweredOps : bool { Refuse, Allow };

/// The part of `verify` that concerns one defined function.
Result<void> verifyBody(const Module &module, FunctionId function, LoweredOps lowered);

Result<void> verifySignature(const Signature &signature);

} // namespace lockstep::ir
