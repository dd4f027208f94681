#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

/// zext(zext(a)) = zext(a). Not so for fptrunc, which would round once where it rounded twice.
Rewrite joinCasts(const Site &at) { return at.x.is(at.op) ? Rewrite(at.op, {at.x[0]}) : Rewrite(); }

/// sext(zext(a)) = zext(a)
Rewrite sextOfZext(const Site &at) {
  return at.x.is(Op::ZExt) ? Rewrite(Op::ZExt, {at.x[0]}) : Rewrite();
}

/// trunc(ext(a)) = a, trunc(a) or ext(a), as the widths require
Rewrite truncOfExtension(const Site &at) {
  if (!at.x.is(Op::ZExt) && !at.x.is(Op::SExt)) {
    return {};
  }
  const Term source = at.x[0];
  if (source.type() == at.type) {
    return source;
  }
  return {source.width() > at.type.bits() ? Op::Trunc : at.x.op(), {source}};
}

/// zext(trunc(a)) = a & mask
Rewrite zextOfTrunc(const Site &at) {
  const bool roundTrip = at.x.is(Op::Trunc) && at.x[0].type() == at.type;
  return roundTrip ? Rewrite(Op::And, {at.x[0], at.constant(ir::lowMask(at.x.width()))})
                   : Rewrite();
}

/// A bitcast to the operand's own type is the operand.
Rewrite bitcastToSame(const Site &at) { return at.x.type() == at.type ? at.x : Rewrite(); }

} // namespace

std::vector<Rule> castRules() {
  using enum Op;
  return {
      {"join-casts", {Trunc, ZExt, SExt, FPExt, Bitcast}, joinCasts, kNested},
      {"sext-of-zext", {SExt}, sextOfZext, operandIs(ZExt)},
      {"trunc-of-extension", {Trunc}, truncOfExtension, operandIs(ZExt) | operandIs(SExt)},
      {"zext-of-trunc", {ZExt}, zextOfTrunc, operandIs(Trunc)},
      {"bitcast-to-same", {Bitcast}, bitcastToSame},
  };
}

} // namespace lockstep::builder
