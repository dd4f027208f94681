#pragma once

#include "backend/ir/typing.h"
#include "backend/ir/value_table.h"

#include <algorithm>
#include <cstdint>

// When two computations are the same one, for CSE and value numbering.
namespace lockstep::ir {

inline uint64_t hashOf(const Draft &draft, Type result) {
  uint64_t hash = mixHash(hashOf(draft.op, result), static_cast<uint8_t>(draft.details.predicate));
  for (const Value operand : draft.operands) {
    hash = mixHash(hash, operand.index);
  }
  return hash;
}

/// Flags count: a value with `nsw` may be poison where the one without is not.
inline bool computesSame(const Body &body, Value value, const Draft &draft, Type result) {
  return body.op(value) == draft.op && std::ranges::equal(body.operands(value), draft.operands) &&
         body.type(value) == result && body.details(value) == draft.details;
}

} // namespace lockstep::ir
