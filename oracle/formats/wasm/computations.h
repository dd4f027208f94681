#pragma once

#include "oracle/formats/lowered/lowered.h"
#include "oracle/formats/wasm/forms.h"

#include <string>

namespace lockstep::oracle::wasm {

/// What WebAssembly has an instruction for.
Repertoire repertoire();

/// Of an instruction that `lowerTo` has left with that.
std::string compute(const Computation &computation);

// The parts of those two.
bool hasVectorOp(const ir::Body &body, Value instruction);
std::string computeOnVectors(const Computation &computation);
/// Of an op that is spelt alike for scalars and for lanes, or else empty.
std::string_view commonName(Op op);
/// For scalars, whose narrow operands must be extended already, and for lanes.
std::string compare(const Computation &computation);

} // namespace lockstep::oracle::wasm
