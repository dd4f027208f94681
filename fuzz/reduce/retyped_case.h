#pragma once

#include "generators/edit/retype.h"
#include "oracle/case/case.h"

namespace lockstep::fuzz {

/// The case in other types. Nobody knows which property of its inputs the failure needs, and calls
/// are cheap, so each call is made with many counterparts of them.
oracle::Case retypedCase(const oracle::Case &subject, const generators::Retyping &retyping,
                         generators::Carry constants);

} // namespace lockstep::fuzz
