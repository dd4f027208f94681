#pragma once

#include "generators/idiom/pattern.h"
#include "generators/values/random.h"

#include <cstdint>

namespace lockstep::generators::idiom {

/// A change to every op of a pattern, which often turns one idiom into its twin.
enum class Twist : uint8_t { None, Signedness, Direction, Duality };

Meaning twisted(Meaning meaning, Twist twist);

/// Another op of the same shape, or another predicate.
Meaning nearMiss(Random &random, Meaning meaning);

} // namespace lockstep::generators::idiom
