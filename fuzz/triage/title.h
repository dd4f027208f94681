#pragma once

#include "fuzz/triage/finding.h"

namespace lockstep::fuzz {

/// Sets the finding's title and unusual types. It is signed and blamed.
void entitle(Finding &finding);

} // namespace lockstep::fuzz
