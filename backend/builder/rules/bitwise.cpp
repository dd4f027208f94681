#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

/// The bits that may be set, as far as the term's own op shows.
Bits possibleBits(Term term) {
  const Bits all = ir::lowMask(term.width());
  if (term.is(Op::ZExt)) {
    return ir::lowMask(term[0].width());
  }
  const std::optional<Bits> count = term.numberRightOf(Op::LShr);
  return count && *count < term.width() ? all >> *count : all;
}

/// x & -1 = x
Rewrite onesChangeNothing(const Site &at) { return at.y.isAllOnes() ? at.x : Rewrite(); }

/// x | -1 = -1
Rewrite onesAbsorb(const Site &at) { return at.y.isAllOnes() ? at.y : Rewrite(); }

/// x & ~x = 0, and x | ~x = x ^ ~x = -1
Rewrite withOwnComplement(const Site &at) {
  const bool opposite = (at.x.isNot() && at.x[0] == at.y) || (at.y.isNot() && at.y[0] == at.x);
  return opposite ? at.constant(at.op == Op::And ? 0 : ~Bits{0}) : Rewrite();
}

/// (a | b) & a = a, and (a & b) | a = a
Rewrite absorption(const Site &at) {
  const Op dual = at.op == Op::And ? Op::Or : Op::And;
  return at.x.is(dual) && (at.x[0] == at.y || at.x[1] == at.y) ? at.y : Rewrite();
}

/// (a ^ b) ^ b = a
Rewrite xorTwice(const Site &at) {
  if (at.x.is(Op::Xor) && at.x[0] == at.y) {
    return at.x[1];
  }
  return at.x.is(Op::Xor) && at.x[1] == at.y ? at.x[0] : Rewrite();
}

/// x & c = x, where c keeps every bit that x can have
Rewrite maskOfClearBits(const Site &at) {
  const std::optional<Bits> mask = at.y.number();
  return mask && (possibleBits(at.x) & ~*mask) == 0 ? at.x : Rewrite();
}

/// bswap(bswap(a)) = a
Rewrite reverseTwice(const Site &at) { return at.x.is(at.op) ? at.x[0] : Rewrite(); }

} // namespace

std::vector<Rule> bitwiseRules() {
  using enum Op;
  return {
      {"ones-change-nothing", {And, UMin}, onesChangeNothing, kTrivialSecond},
      {"ones-absorb", {Or, UMax, UAddSat}, onesAbsorb, kTrivialSecond},
      {"with-own-complement", {And, Or, Xor}, withOwnComplement, operandIs(Xor)},
      {"absorption", {And, Or}, absorption, operandIs(And) | operandIs(Or)},
      {"xor-twice", {Xor}, xorTwice, kNested},
      {"mask-of-clear-bits", {And}, maskOfClearBits, kConstantOperand},
      {"reverse-twice", {BSwap, BitReverse}, reverseTwice},
  };
}

} // namespace lockstep::builder
