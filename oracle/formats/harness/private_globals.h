#pragma once

#include "oracle/case/case.h"

#include <span>
#include <vector>

namespace lockstep::oracle {

/// The globals that stay out of the address table, so that a compiler may split, shrink or remove
/// them. They are those of a whole program, an LLVM case whose one call is `@main()`, that are
/// internal, that it reads, and whose address it never lets go of.
std::vector<GlobalId> privateGlobalsOf(const Case &subject);

/// Makes an expectation say nothing of what these globals hold.
void forgetGlobals(const Module &module, std::span<const GlobalId> globals, Expectation &expected);

} // namespace lockstep::oracle
