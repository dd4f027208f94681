#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"

#include <cstdint>

namespace lockstep::fuzz {

/// Up to `count` expressions of a case of either kind, each as a function of its own, with no
/// memory or branch around it. A case that is one expression gives the parts of that. No call if
/// there is none, or nothing smaller.
oracle::Case expressionsOf(const oracle::Case &parent, uint32_t count, generators::Random &random);

} // namespace lockstep::fuzz
