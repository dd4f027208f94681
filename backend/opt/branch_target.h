#pragma once

#include "backend/ir/body.h"

#include <algorithm>

namespace lockstep::opt {

/// Where a terminator goes when its first operand is `decider`; no block if that does not tell.
inline Block takenTarget(const ir::Body &body, Value terminator, Value decider) {
  const std::span<const Block> targets = body.targets(terminator);
  if (!body.isConstant(decider) || body.op(terminator) == Op::IndirectBr) {
    return {};
  }
  if (body.op(terminator) == Op::CondBr) {
    return targets[body.bits(decider) != 0 ? 0 : 1];
  }
  const std::span<const Value> cases = body.operands(terminator).subspan(1);
  const auto match = std::ranges::find(cases, decider);
  return targets[match == cases.end() ? 0 : 1 + (match - cases.begin())];
}

} // namespace lockstep::opt
