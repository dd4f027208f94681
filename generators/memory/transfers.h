#pragma once

#include "generators/program/statements.h"

// The ways in which programs move a range of bytes, which optimisers turn into each other.
namespace lockstep::generators {

/// Writes every byte: by a fill, a copy, stores to its fields, or a call.
void overwrite(Statements &statements, const Region &region);
/// Makes some or all of its bytes count: by a copy, or loads of its fields.
void readOut(Statements &statements, const Region &region);

/// Tests whether some other place holds the same, field by field or with `memcmp`.
void compareByPieces(Statements &statements, const Region &region);
void compareByLibrary(Statements &statements, const Region &region);

} // namespace lockstep::generators
