#pragma once

#include "generators/values/random.h"

#include <lockstep/type.h>

#include <vector>

// Bit patterns for one scalar or lane. Given a vector type, these speak of its element.
namespace lockstep::generators {

/// The values at which arithmetic on the type changes its behaviour, each once, the chief ones
/// first. No NaN among them is signalling.
std::vector<Bits> boundaryValues(Type type);

/// A value with some structure: near a boundary, a bit run, a short mantissa.
Bits specialPattern(Random &random, Type type);

/// Any value, as likely as any other, but that a NaN is quiet.
Bits uniformPattern(Random &random, Type type);

/// A value close to zero, with which little overflows.
Bits smallPattern(Random &random, Type type);

/// A float of which several make products and sums that lie on a rounding tie, or just beside one.
Bits roundingPattern(Random &random, Type type);

/// A neighbour of `seed`, or `seed` negated, inverted, shifted or the like.
Bits relatedPattern(Random &random, Type type, Bits seed);

} // namespace lockstep::generators
