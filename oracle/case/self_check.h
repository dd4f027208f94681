#pragma once

#include "oracle/case/case.h"

namespace lockstep::oracle {

/// The case's module with a `main` that makes each call on inputs that no compiler can see, and
/// returns 0 if results and memory are as stated and 1 if not. A `main` of its own is renamed.
Module makeSelfChecking(const Case &subject);

} // namespace lockstep::oracle
