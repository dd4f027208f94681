#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

/// 0 << y = 0
Rewrite shiftOfZero(const Site &at) { return at.x.isZero() ? at.x : Rewrite(); }

/// (a << c) << d = a << (c + d)
Rewrite joinShifts(const Site &at) {
  const unsigned width = at.type.bits();
  const std::optional<Bits> outer = at.y.number();
  const std::optional<Bits> inner = at.x.numberRightOf(at.op);
  if (!outer || !inner || *outer >= width || *inner >= width) {
    return {};
  }
  const Bits total = *outer + *inner;
  if (total >= width && at.op != Op::AShr) {
    return at.constant(0);
  }
  return {at.op, {at.x[0], at.constant(std::min<Bits>(total, width - 1))}};
}

/// (a << c) >> c = a & (-1 >> c), and likewise the other way
Rewrite shiftBackMasks(const Site &at) {
  const std::optional<Bits> count = at.y.number();
  if (!count || *count >= at.type.bits() ||
      at.x.numberRightOf(at.op == Op::Shl ? Op::LShr : Op::Shl) != count) {
    return {};
  }
  const Bits all = ir::lowMask(at.type.bits());
  return {Op::And, {at.x[0], at.constant(at.op == Op::Shl ? all << *count : all >> *count)}};
}

/// fshl(x, y, 0) = x, and fshr(x, y, 0) = y
Rewrite funnelByNothing(const Site &at) {
  const std::optional<Bits> count = at.z.number();
  if (!count || *count % at.type.bits() != 0) {
    return {};
  }
  return at.op == Op::FShl ? at.x : at.y;
}

/// (a << c) | (b >> (width - c)) = fshl(a, b, c)
Rewrite shiftsMakeFunnel(const Site &at) {
  const unsigned width = at.type.bits();
  const Term high = at.x.is(Op::Shl) ? at.x : at.y;
  const Term low = at.x.is(Op::Shl) ? at.y : at.x;
  const std::optional<Bits> count = high.numberRightOf(Op::Shl);
  if (!count || *count == 0 || *count >= width || low.numberRightOf(Op::LShr) != width - *count) {
    return {};
  }
  // Only a rotation of a whole register is cheaper than its parts.
  const bool rotation = high[0] == low[0] && (at.type == kI32 || at.type == kI64);
  return rotation ? Rewrite(Op::FShl, {high[0], low[0], high[1]}) : Rewrite();
}

} // namespace

std::vector<Rule> shiftRules() {
  using enum Op;
  return {
      {"shift-of-zero", {Shl, LShr, AShr}, shiftOfZero, kConstantFirst},
      {"join-shifts", {Shl, LShr, AShr}, joinShifts, kNested},
      {"shift-back-masks", {Shl, LShr}, shiftBackMasks, operandIs(Shl) | operandIs(LShr)},
      {"funnel-by-nothing", {FShl, FShr}, funnelByNothing},
      {"shifts-make-funnel", {Or}, shiftsMakeFunnel, operandIs(Shl)},
  };
}

} // namespace lockstep::builder
