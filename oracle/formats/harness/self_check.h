#pragma once

#include "oracle/case/case.h"

namespace lockstep::oracle {

/// The case's module with a `main` that makes each call on inputs that no compiler can see, and
/// returns 0 if results, memory and exits are as stated and 1 if not. Output is printed, and not
/// checked. Threads are left out. A `main` of its own is renamed, and the exit handler is defined.
Module makeSelfChecking(const Case &subject);

} // namespace lockstep::oracle
