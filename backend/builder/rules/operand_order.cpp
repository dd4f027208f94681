#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

std::vector<Op> commutativeOps() {
  std::vector<Op> ops;
  for (const ir::OpInfo &row : ir::kOpTable) {
    if (row.has(ir::kCommutative)) {
      ops.push_back(row.op);
    }
  }
  return ops;
}

/// c op x = x op c
Rewrite constantToTheRight(const Site &at) {
  const bool misplaced = at.x.is(Op::Constant) && !at.y.is(Op::Constant);
  return misplaced ? Rewrite(at.op, {at.y, at.x}, at.details) : Rewrite();
}

/// c < x = x > c
Rewrite compareConstantToTheRight(const Site &at) {
  if (!at.x.is(Op::Constant) || at.y.is(Op::Constant)) {
    return {};
  }
  return {at.op,
          {at.y, at.x},
          {.flags = at.details.flags, .predicate = ir::swapped(at.details.predicate)}};
}

} // namespace

std::vector<Rule> operandOrderRules() {
  using enum Op;
  return {
      {"constant-to-the-right", commutativeOps(), constantToTheRight, kConstantFirst},
      {"compare-constant-to-the-right", {ICmp, FCmp}, compareConstantToTheRight, kConstantFirst},
  };
}

} // namespace lockstep::builder
