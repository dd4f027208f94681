#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

/// 1 ? y : z = y, and 0 ? y : z = z
Rewrite selectKnown(const Site &at) {
  if (!at.x.number()) {
    return {};
  }
  return at.x.isZero() ? at.z : at.y;
}

/// x ? y : y = y
Rewrite selectSame(const Site &at) { return at.y == at.z ? at.y : Rewrite(); }

/// ~a ? y : z = a ? z : y
Rewrite selectInverted(const Site &at) {
  return at.x.isNot() ? Rewrite(Op::Select, {at.x[0], at.z, at.y}) : Rewrite();
}

/// x ? 1 : 0 = zext(x), and x ? -1 : 0 = sext(x)
Rewrite selectExtends(const Site &at) {
  const bool fits = at.type.isInteger() && at.x.type() == at.type.withElement(kI1);
  if (!fits || !at.z.isZero() || !(at.y.isOne() || at.y.isAllOnes())) {
    return {};
  }
  return at.type.bits() == 1 ? Rewrite(at.x) : Rewrite(at.y.isOne() ? Op::ZExt : Op::SExt, {at.x});
}

/// y < z ? y : z = min(y, z)
Rewrite selectExtreme(const Site &at) {
  if (!at.x.is(Op::ICmp) || !at.type.isInteger()) {
    return {};
  }
  const bool straight = at.x[0] == at.y && at.x[1] == at.z;
  const bool crossed = at.x[0] == at.z && at.x[1] == at.y;
  if (!straight && !crossed) {
    return {};
  }
  const Predicate predicate = at.x.details().predicate;
  switch (straight ? predicate : ir::swapped(predicate)) {
  case Predicate::Slt:
  case Predicate::Sle:
    return {Op::SMin, {at.y, at.z}};
  case Predicate::Sgt:
  case Predicate::Sge:
    return {Op::SMax, {at.y, at.z}};
  case Predicate::Ult:
  case Predicate::Ule:
    return {Op::UMin, {at.y, at.z}};
  case Predicate::Ugt:
  case Predicate::Uge:
    return {Op::UMax, {at.y, at.z}};
  default:
    return {};
  }
}

/// copy(x) = x
Rewrite copyIsItsOperand(const Site &at) { return at.x; }

/// freeze(freeze(a)) = freeze(a), and a frozen poison may as well be 0
Rewrite freezeOnce(const Site &at) {
  if (at.x.is(Op::Poison) || at.x.is(Op::Undef)) {
    return at.constant(0);
  }
  return at.x.is(Op::Freeze) ? at.x : Rewrite();
}

} // namespace

std::vector<Rule> selectRules() {
  using enum Op;
  return {
      {"select-known", {Select}, selectKnown, kConstantOperand},
      {"select-same", {Select}, selectSame},
      {"select-inverted", {Select}, selectInverted, operandIs(Xor)},
      {"select-extends", {Select}, selectExtends, kConstantOperand},
      {"select-extreme", {Select}, selectExtreme},
      {"copy-is-its-operand", {Copy}, copyIsItsOperand},
      {"freeze-once", {Freeze}, freezeOnce},
  };
}

} // namespace lockstep::builder
