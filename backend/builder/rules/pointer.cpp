#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

Bits byteOffset(Term index, const Details &details) {
  return static_cast<Bits>(ir::asSigned(*index.number(), index.width())) * details.immediate;
}

/// x + 0 = x
Rewrite offsetOfNothing(const Site &at) {
  return at.y.isZero() || at.details.immediate == 0 ? at.x : Rewrite();
}

/// (a + c) + d = a + (c + d)
Rewrite joinOffsets(const Site &at) {
  if (!at.y.number() || !at.x.numberRightOf(Op::PtrAdd)) {
    return {};
  }
  const Bits total = byteOffset(at.x[1], at.x.details()) + byteOffset(at.y, at.details);
  return {Op::PtrAdd, {at.x[0], at.constant(kI64, total)}, {.immediate = 1}};
}

} // namespace

std::vector<Rule> pointerRules() {
  using enum Op;
  return {
      {"offset-of-nothing", {PtrAdd}, offsetOfNothing},
      {"join-offsets", {PtrAdd}, joinOffsets, kNested},
  };
}

} // namespace lockstep::builder
