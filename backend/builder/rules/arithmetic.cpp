#include "backend/builder/fold/fold.h"
#include "backend/builder/rules/rule.h"

#include <bit>

namespace lockstep::builder {
namespace {

/// x + 0 = x
Rewrite zeroChangesNothing(const Site &at) { return at.y.isZero() ? at.x : Rewrite(); }

/// x * 1 = x
Rewrite oneChangesNothing(const Site &at) { return at.y.isOne() ? at.x : Rewrite(); }

/// x * 0 = 0
Rewrite zeroAbsorbs(const Site &at) { return at.y.isZero() ? at.y : Rewrite(); }

/// x - x = 0
Rewrite selfCancels(const Site &at) { return at.x == at.y ? at.constant(0) : Rewrite(); }

/// min(x, x) = x
Rewrite selfChangesNothing(const Site &at) { return at.x == at.y ? at.x : Rewrite(); }

Details signedIf(bool neverOverflows) { return {.flags = neverOverflows ? kNsw : kNoFlags}; }

/// x - c = x + -c. It is the same signed sum unless c is the most negative number.
Rewrite subtractConstant(const Site &at) {
  const std::optional<Bits> number = at.y.number();
  if (!number) {
    return {};
  }
  return {Op::Add,
          {at.x, at.constant(-*number)},
          signedIf(at.details.has(kNsw) && *number != ir::signBit(at.type.bits()))};
}

/// (a op c) op d = a op (c op d). It is the same signed sum if c + d does not overflow.
Rewrite joinConstants(const Site &at) {
  const std::optional<Bits> outer = at.y.number();
  const std::optional<Bits> inner = at.x.numberRightOf(at.op);
  if (!outer || !inner) {
    return {};
  }
  const unsigned width = at.type.bits();
  return {at.op,
          {at.x[0], at.constant(foldInteger(at.op, width, {*inner, *outer})->first)},
          signedIf(at.op == Op::Add && at.details.has(kNsw) && at.x.details().has(kNsw) &&
                   foldInteger(Op::SAddOverflow, width, {*inner, *outer})->second == 0)};
}

/// x + -a = x - a, and x - -a = x + a
Rewrite addNegation(const Site &at) {
  return at.y.isNegation() ? Rewrite(at.op == Op::Add ? Op::Sub : Op::Add, {at.x, at.y[1]})
                           : Rewrite();
}

/// (a + b) - b = a
Rewrite subtractWhatWasAdded(const Site &at) {
  if (at.x.is(Op::Add) && at.x[0] == at.y) {
    return at.x[1];
  }
  return at.x.is(Op::Add) && at.x[1] == at.y ? at.x[0] : Rewrite();
}

/// (a - b) + b = a
Rewrite addWhatWasSubtracted(const Site &at) {
  return at.x.is(Op::Sub) && at.x[1] == at.y ? at.x[0] : Rewrite();
}

/// x * -1 = -x
Rewrite minusOneNegates(const Site &at) {
  return at.y.isAllOnes() ? Rewrite(Op::Sub, {at.constant(0), at.x}) : Rewrite();
}

/// x * 2^k = x << k, and without a sign x / 2^k = x >> k. It is the same signed product
/// while 2^k is positive.
Rewrite powerOfTwoShifts(const Site &at) {
  const std::optional<Bits> number = at.y.number();
  if (!number || !std::has_single_bit(*number)) {
    return {};
  }
  return {at.op == Op::Mul ? Op::Shl : Op::LShr,
          {at.x, at.constant(std::countr_zero(*number))},
          signedIf(at.details.has(kNsw) && *number != ir::signBit(at.type.bits()))};
}

/// Without a sign, x % 2^k = x & (2^k - 1)
Rewrite powerOfTwoMasks(const Site &at) {
  const std::optional<Bits> number = at.y.number();
  return number && std::has_single_bit(*number) ? Rewrite(Op::And, {at.x, at.constant(*number - 1)})
                                                : Rewrite();
}

/// x % 1 = x % -1 = 0
Rewrite unitLeavesNoRemainder(const Site &at) {
  return at.y.isOne() || at.y.isAllOnes() ? at.constant(0) : Rewrite();
}

/// abs(-a) = abs(abs(a)) = abs(a)
Rewrite absIgnoresSign(const Site &at) {
  if (at.x.isNegation()) {
    return {Op::Abs, {at.x[1]}};
  }
  return at.x.is(Op::Abs) ? at.x : Rewrite();
}

} // namespace

std::vector<Rule> arithmeticRules() {
  using enum Op;
  return {
      {"zero-changes-nothing",
       {Add, Sub, Or, Xor, Shl, LShr, AShr, UMax, SAddSat, UAddSat, SSubSat, USubSat},
       zeroChangesNothing,
       kTrivialSecond},
      {"one-changes-nothing", {Mul, UDiv, SDiv}, oneChangesNothing, kTrivialSecond},
      {"zero-absorbs", {Mul, And, UMin}, zeroAbsorbs, kTrivialSecond},
      {"self-cancels", {Sub, Xor, URem, SRem, SSubSat, USubSat}, selfCancels, kEqualOperands},
      {"self-changes-nothing",
       {And, Or, SMin, SMax, UMin, UMax},
       selfChangesNothing,
       kEqualOperands},
      {"subtract-constant", {Sub}, subtractConstant, kConstantOperand},
      {"join-constants", {Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax}, joinConstants, kNested},
      {"add-negation", {Add, Sub}, addNegation, operandIs(Sub)},
      {"subtract-what-was-added", {Sub}, subtractWhatWasAdded, operandIs(Add)},
      {"add-what-was-subtracted", {Add}, addWhatWasSubtracted, operandIs(Sub)},
      {"minus-one-negates", {Mul, SDiv}, minusOneNegates, kTrivialSecond},
      {"power-of-two-shifts", {Mul, UDiv}, powerOfTwoShifts, kConstantOperand},
      {"power-of-two-masks", {URem}, powerOfTwoMasks, kConstantOperand},
      {"unit-leaves-no-remainder", {SRem}, unitLeavesNoRemainder, kTrivialSecond},
      {"abs-ignores-sign", {Abs}, absIgnoresSign},
  };
}

} // namespace lockstep::builder
