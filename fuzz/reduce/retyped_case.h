#pragma once

#include "generators/edit/retype.h"
#include "oracle/case/case.h"

#include <vector>

namespace lockstep::fuzz {

/// Its integers, floats and vectors of them, each once. The narrowest come first, so that a cast
/// has room when its wider side follows.
std::vector<Type> typesOf(const oracle::Case &subject);

/// The case in other types, or without calls if an LLVM module has no such form. Nobody knows which
/// property of its inputs the failure needs, and calls are cheap, so each call is made with many
/// counterparts of them.
oracle::Case retypedCase(const oracle::Case &subject, const generators::Retyping &retyping,
                         generators::Carry constants);

} // namespace lockstep::fuzz
