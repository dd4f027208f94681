#pragma once

#include "backend/ir/body.h"
#include "generators/edit/walk.h"
#include "oracle/case/case.h"

#include <cstdint>
#include <span>
#include <vector>

// Changes to a function's signature, carried through to all that call it.
namespace lockstep::generators {

/// By function: whether it is defined and only ever called by name, as the edits below require.
std::vector<bool> findChangeableFunctions(const Module &module);

std::vector<Site> callSitesOf(const Module &module, FunctionId function);

/// Their positions.
std::vector<uint32_t> unusedParameters(const Module &module, FunctionId function);

/// A datum as an operand. A pointer into the middle of a global needs an instruction, which is put
/// at the start of the entry block.
Value materialize(ir::Body &body, const oracle::Datum &datum);

/// Appends parameters, for which every caller passes `values`, and returns them.
std::vector<Value> addParameters(oracle::Case &subject, FunctionId function,
                                 std::span<const oracle::Datum> values);

/// Their uses become zero. The function's values get new ids.
void removeParameters(oracle::Case &subject, FunctionId function,
                      std::span<const uint32_t> positions);

/// Callers get zero in its place.
void removeResult(oracle::Case &subject, FunctionId function, uint32_t position);

/// For a change that leaves the types as they are, such as to an extension.
void setSignature(Module &module, FunctionId function, const Signature &signature);

} // namespace lockstep::generators
