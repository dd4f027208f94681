#include "backend/builder/rules/rule.h"
#include "backend/ir/float_bits.h"

#include <array>
#include <cmath>

namespace lockstep::builder {
namespace {

constexpr std::array kRoundings{Op::Floor,     Op::Ceil, Op::RoundToZero, Op::Round,
                                Op::RoundEven, Op::Rint, Op::NearbyInt};

std::vector<Op> roundingOps() { return {kRoundings.begin(), kRoundings.end()}; }

bool isFloat(Term term, double value) {
  return term.number() == ir::fromDouble(term.type(), value);
}

/// x + -0 = x - +0 = x. The other zero would turn -0 into +0.
Rewrite floatZeroChangesNothing(const Site &at) {
  return isFloat(at.y, at.op == Op::FAdd ? -0.0 : 0.0) ? at.x : Rewrite();
}

/// x * 1 = x
Rewrite floatOneChangesNothing(const Site &at) { return isFloat(at.y, 1.0) ? at.x : Rewrite(); }

/// x / 2^k = x * 2^-k, where the type holds 2^-k exactly
Rewrite floatReciprocal(const Site &at) {
  const std::optional<Bits> bits = at.y.number();
  if (!bits) {
    return {};
  }
  int exponent = 0;
  const double divisor = ir::toDouble(at.type, *bits);
  const Bits reciprocal = ir::fromDouble(at.type, 1 / divisor);
  const bool exact = std::fabs(std::frexp(divisor, &exponent)) == 0.5 &&
                     ir::toDouble(at.type, reciprocal) * divisor == 1;
  return exact ? Rewrite(Op::FMul, {at.x, at.constant(reciprocal)}) : Rewrite();
}

/// x + -a = x - a, and x - -a = x + a
Rewrite floatAddNegation(const Site &at) {
  return at.y.is(Op::FNeg) ? Rewrite(at.op == Op::FAdd ? Op::FSub : Op::FAdd, {at.x, at.y[0]})
                           : Rewrite();
}

/// - -a = a
Rewrite floatNegateTwice(const Site &at) { return at.x.is(Op::FNeg) ? at.x[0] : Rewrite(); }

/// fabs(-a) = fabs(fabs(a)) = fabs(copysign(a, b)) = fabs(a)
Rewrite floatAbsIgnoresSign(const Site &at) {
  const bool setsSign = at.x.is(Op::FNeg) || at.x.is(Op::FAbs) || at.x.is(Op::CopySign);
  return setsSign ? Rewrite(Op::FAbs, {at.x[0]}) : Rewrite();
}

/// floor(ceil(a)) = ceil(a), and floor(sitofp(a)) = sitofp(a)
Rewrite roundWhatIsWhole(const Site &at) {
  const bool rounded = std::ranges::count(kRoundings, at.x.op()) != 0;
  return rounded || at.x.is(Op::SIToFP) || at.x.is(Op::UIToFP) ? at.x : Rewrite();
}

} // namespace

std::vector<Rule> floatRules() {
  using enum Op;
  return {
      {"float-zero-changes-nothing", {FAdd, FSub}, floatZeroChangesNothing, kConstantOperand},
      {"float-one-changes-nothing", {FMul, FDiv}, floatOneChangesNothing, kConstantOperand},
      {"float-reciprocal", {FDiv}, floatReciprocal, kConstantOperand},
      {"float-add-negation", {FAdd, FSub}, floatAddNegation, operandIs(FNeg)},
      {"float-negate-twice", {FNeg}, floatNegateTwice},
      {"float-abs-ignores-sign", {FAbs}, floatAbsIgnoresSign},
      {"round-what-is-whole", roundingOps(), roundWhatIsWhole},
  };
}

} // namespace lockstep::builder
