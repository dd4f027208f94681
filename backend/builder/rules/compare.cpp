#include "backend/builder/fold/fold.h"
#include "backend/builder/rules/rule.h"
#include "backend/ir/related_ops.h"

namespace lockstep::builder {
namespace {

bool isEquality(Predicate predicate) {
  return predicate == Predicate::Eq || predicate == Predicate::Ne;
}

bool isExtension(Term term) { return term.is(Op::ZExt) || term.is(Op::SExt); }

/// Compares what `at.x` extends. Sign extension keeps both orders; after zero extension both are
/// the unsigned one.
Rewrite compareNarrow(const Site &at, Value other) {
  const Predicate predicate = at.details.predicate;
  return {Op::ICmp,
          {at.x[0], other},
          {.predicate = at.x.is(Op::ZExt) ? ir::withoutSign(predicate) : predicate}};
}

/// x <= x holds, and x < x does not
Rewrite compareSelf(const Site &at) {
  return at.x == at.y ? at.constant(compareIntegers(at.details.predicate, 1, 0, 0)) : Rewrite();
}

/// An ordering that holds for the least and the greatest x, or for neither, is the same for all.
Rewrite compareWithLimit(const Site &at) {
  const Predicate predicate = at.details.predicate;
  const std::optional<Bits> number = at.y.number();
  if (!number || isEquality(predicate)) {
    return {};
  }
  const unsigned width = at.x.width();
  const Bits least = ir::isSigned(predicate) ? ir::signBit(width) : 0;
  const Bits greatest = least ^ ir::lowMask(width);
  const bool holds = compareIntegers(predicate, width, least, *number);
  return holds == compareIntegers(predicate, width, greatest, *number) ? at.constant(holds)
                                                                       : Rewrite();
}

/// For an i1, x != 0 = x, and x == 0 = ~x
Rewrite compareBoolean(const Site &at) {
  if (at.x.width() != 1 || !at.y.number() || !isEquality(at.details.predicate)) {
    return {};
  }
  const bool same = (at.details.predicate == Predicate::Eq) == at.y.isOne();
  return same ? Rewrite(at.x) : Rewrite(Op::Xor, {at.x, at.constant(1)});
}

/// (a - b) == 0 = (a ^ b) == 0 = a == b
Rewrite differenceIsZero(const Site &at) {
  if (!at.y.isZero() || !isEquality(at.details.predicate) ||
      !(at.x.is(Op::Sub) || at.x.is(Op::Xor))) {
    return {};
  }
  return {Op::ICmp, {at.x[0], at.x[1]}, {.predicate = at.details.predicate}};
}

/// ext(a) < c = a < c, where c survives being narrowed
Rewrite compareExtendedConstant(const Site &at) {
  const std::optional<Bits> number = at.y.number();
  if (!number || !isExtension(at.x)) {
    return {};
  }
  const Type narrow = at.x[0].type();
  const Bits narrowed = *number & ir::lowMask(narrow.bits());
  if ((foldCast(at.x.op(), narrow, at.x.type(), narrowed) & ir::lowMask(at.x.width())) != *number) {
    return {};
  }
  return compareNarrow(at, at.constant(narrow, narrowed));
}

/// ext(a) < ext(b) = a < b
Rewrite compareExtendedPair(const Site &at) {
  const bool alike = isExtension(at.x) && at.y.is(at.x.op()) && at.x[0].type() == at.y[0].type();
  return alike ? compareNarrow(at, at.y[0]) : Rewrite();
}

/// ~(a < b) = a >= b
Rewrite invertCompare(const Site &at) {
  if (!at.y.isAllOnes() || !(at.x.is(Op::ICmp) || at.x.is(Op::FCmp))) {
    return {};
  }
  return {at.x.op(), {at.x[0], at.x[1]}, {.predicate = ir::inverted(at.x.details().predicate)}};
}

/// fcmp true = 1, and fcmp false = 0
Rewrite constantPredicate(const Site &at) {
  const Predicate predicate = at.details.predicate;
  const bool decided = predicate == Predicate::FTrue || predicate == Predicate::FFalse;
  return decided ? at.constant(predicate == Predicate::FTrue) : Rewrite();
}

} // namespace

std::vector<Rule> compareRules() {
  using enum Op;
  return {
      {"compare-self", {ICmp}, compareSelf, kEqualOperands},
      {"compare-with-limit", {ICmp}, compareWithLimit, kConstantOperand},
      {"compare-boolean", {ICmp}, compareBoolean, kTrivialSecond},
      {"difference-is-zero", {ICmp}, differenceIsZero, operandIs(Sub) | operandIs(Xor)},
      {"compare-extended-constant",
       {ICmp},
       compareExtendedConstant,
       operandIs(ZExt) | operandIs(SExt)},
      {"compare-extended-pair", {ICmp}, compareExtendedPair, operandIs(ZExt) | operandIs(SExt)},
      {"invert-compare", {Xor}, invertCompare, operandIs(ICmp) | operandIs(FCmp)},
      {"constant-predicate", {FCmp}, constantPredicate},
  };
}

} // namespace lockstep::builder
