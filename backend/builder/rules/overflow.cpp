#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

Rewrite exactly(const Site &at, Value result) {
  return {result, at.constant(at.type.withElement(kI1), 0)};
}

/// x + 0 = x, without overflow
Rewrite checkedAddZero(const Site &at) { return at.y.isZero() ? exactly(at, at.x) : Rewrite(); }

/// x - x = 0, without overflow
Rewrite checkedSubtractSelf(const Site &at) {
  return at.x == at.y ? exactly(at, at.constant(0)) : Rewrite();
}

/// x * 0 = 0, without overflow
Rewrite checkedMultiplyZero(const Site &at) {
  return at.y.isZero() ? exactly(at, at.y) : Rewrite();
}

/// x * 1 = x, without overflow. As a signed i1, that pattern is -1.
Rewrite checkedMultiplyOne(const Site &at) {
  const bool meansMinusOne = at.op == Op::SMulOverflow && at.type.bits() == 1;
  return at.y.isOne() && !meansMinusOne ? exactly(at, at.x) : Rewrite();
}

/// x * -1 overflows as 0 - x does
Rewrite checkedMultiplyMinusOne(const Site &at) {
  return at.y.isAllOnes() ? Rewrite(Op::SSubOverflow, {at.constant(0), at.x}) : Rewrite();
}

} // namespace

std::vector<Rule> overflowRules() {
  using enum Op;
  return {
      {"checked-add-zero",
       {SAddOverflow, UAddOverflow, SSubOverflow, USubOverflow},
       checkedAddZero,
       kConstantOperand},
      {"checked-subtract-self", {SSubOverflow, USubOverflow}, checkedSubtractSelf, kEqualOperands},
      {"checked-multiply-zero",
       {SMulOverflow, UMulOverflow},
       checkedMultiplyZero,
       kConstantOperand},
      {"checked-multiply-one", {SMulOverflow, UMulOverflow}, checkedMultiplyOne, kConstantOperand},
      {"checked-multiply-minus-one", {SMulOverflow}, checkedMultiplyMinusOne, kConstantOperand},
  };
}

} // namespace lockstep::builder
