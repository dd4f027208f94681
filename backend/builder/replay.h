#pragma once

#include <lockstep/builder.h>
#include <lockstep/module.h>
#include <lockstep/result.h>

namespace lockstep::builder {

/// Builds a valid module again, instruction by instruction, as a front end would. Functions,
/// globals, signatures and blocks keep their order.
Result<Module> replay(const Module &source, const BuilderOptions &options);

} // namespace lockstep::builder
