#include "generators/idiom/mutations.h"

#include "backend/ir/op_table.h"

#include <array>
#include <span>
#include <utility>
#include <vector>

namespace lockstep::generators::idiom {
namespace {

template <typename T> using Twins = std::pair<T, T>;

constexpr auto kSignedOps = std::to_array<Twins<Op>>({
    {Op::SDiv, Op::UDiv},
    {Op::SRem, Op::URem},
    {Op::AShr, Op::LShr},
    {Op::SMin, Op::UMin},
    {Op::SMax, Op::UMax},
    {Op::SExt, Op::ZExt},
    {Op::SAddSat, Op::UAddSat},
    {Op::SSubSat, Op::USubSat},
    {Op::SAddOverflow, Op::UAddOverflow},
    {Op::SSubOverflow, Op::USubOverflow},
    {Op::SMulOverflow, Op::UMulOverflow},
    {Op::SIToFP, Op::UIToFP},
});

constexpr auto kSignedPredicates = std::to_array<Twins<Predicate>>({
    {Predicate::Slt, Predicate::Ult},
    {Predicate::Sle, Predicate::Ule},
    {Predicate::Sgt, Predicate::Ugt},
    {Predicate::Sge, Predicate::Uge},
});

constexpr auto kMirroredOps = std::to_array<Twins<Op>>({
    {Op::Shl, Op::LShr},
    {Op::FShl, Op::FShr},
    {Op::Ctlz, Op::Cttz},
    {Op::SMin, Op::SMax},
    {Op::UMin, Op::UMax},
});

constexpr auto kDualOps = std::to_array<Twins<Op>>({
    {Op::And, Op::Or},
    {Op::Add, Op::Sub},
    {Op::FAdd, Op::FSub},
    {Op::UAddOverflow, Op::USubOverflow},
});

template <typename T> T twin(T one, std::span<const Twins<T>> table) {
  for (const auto &[first, second] : table) {
    if (one == first || one == second) {
      return one == first ? second : first;
    }
  }
  return one;
}

} // namespace

Meaning twisted(Meaning meaning, Twist twist) {
  const bool compares = meaning.predicate != Predicate::None;
  switch (twist) {
  case Twist::None:
    break;
  case Twist::Signedness:
    meaning.op = twin<Op>(meaning.op, kSignedOps);
    meaning.predicate = twin<Predicate>(meaning.predicate, kSignedPredicates);
    break;
  case Twist::Direction:
    meaning.op = twin<Op>(meaning.op, kMirroredOps);
    meaning.predicate = compares ? ir::swapped(meaning.predicate) : meaning.predicate;
    break;
  case Twist::Duality:
    meaning.op = twin<Op>(meaning.op, kDualOps);
    meaning.predicate = compares ? ir::inverted(meaning.predicate) : meaning.predicate;
    break;
  }
  return meaning;
}

Meaning nearMiss(Random &random, Meaning meaning) {
  if (random.oneIn(2)) {
    return twisted(meaning, random.pick({Twist::Signedness, Twist::Direction, Twist::Duality}));
  }
  if (meaning.predicate != Predicate::None) {
    meaning.predicate =
        random.pick(meaning.op == Op::ICmp ? ir::integerPredicates() : ir::floatPredicates());
    return meaning;
  }
  std::vector<Op> siblings;
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (info.shape == ir::shapeOf(meaning.op) && info.isInstruction()) {
      siblings.push_back(info.op);
    }
  }
  meaning.op = siblings.empty() ? meaning.op : random.pick(siblings);
  return meaning;
}

} // namespace lockstep::generators::idiom
