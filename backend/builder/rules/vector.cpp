#include "backend/builder/rules/rule.h"

namespace lockstep::builder {
namespace {

/// splat(a)[i] = a
Rewrite extractOfSplat(const Site &at) { return at.x.is(Op::Splat) ? at.x[0] : Rewrite(); }

/// insert(v, a, i)[i] = a, and insert(v, a, c)[d] = v[d] for another constant d
Rewrite extractOfInsert(const Site &at) {
  if (!at.x.is(Op::InsertElement)) {
    return {};
  }
  const std::optional<Bits> written = at.x[2].number();
  const std::optional<Bits> read = at.y.number();
  if (at.x[2] == at.y || (read && read == written)) {
    return at.x[1];
  }
  return read && written ? Rewrite(Op::ExtractElement, {at.x[0], at.y}) : Rewrite();
}

/// shuffle(x, y, <0, 1, 2, ...>) = x
Rewrite shuffleInOrder(const Site &at) {
  Bits expected = 0;
  const auto inPlace = [&](Bits pick) { return pick == expected++ || pick == kPoisonLane; };
  return at.x.type() == at.type && std::ranges::all_of(at.z.lanes(), inPlace) ? at.x : Rewrite();
}

} // namespace

std::vector<Rule> vectorRules() {
  using enum Op;
  return {
      {"extract-of-splat", {ExtractElement}, extractOfSplat},
      {"extract-of-insert", {ExtractElement}, extractOfInsert},
      {"shuffle-in-order", {Shuffle}, shuffleInOrder},
  };
}

} // namespace lockstep::builder
