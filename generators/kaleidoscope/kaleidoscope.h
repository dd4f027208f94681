#pragma once

#include "generators/values/candidate.h"

#include <string>

namespace lockstep::generators {

/// A program whose loops and recursion end.
std::string writeKaleidoscope(Random &random);

Candidate makeKaleidoscopeCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
