#include "generators/vector/vector.h"
#include "generators/writer/shuffle_masks.h"
#include "generators/writer/strands.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

// A code generator matches each mask against dozens of instructions, and joins it with the moves
// and conversions around it. Each of those cases needs one mask at one type, so other generators,
// which write a shuffle among sixty ops, meet few of them.
namespace lockstep::generators {
namespace {

constexpr unsigned kShuffleFunctions = 4;
constexpr unsigned kShuffleStrands = 10;
constexpr std::array kRegisterBits = {64U, 128U, 128U, 128U, 128U, 256U, 256U, 512U};
constexpr std::array kNeighbouringOps = {Op::Bitcast,
                                         Op::Bitcast,
                                         Op::ZExt,
                                         Op::SExt,
                                         Op::Trunc,
                                         Op::ExtractElement,
                                         Op::InsertElement,
                                         Op::Select,
                                         Op::ICmp,
                                         Op::ICmp,
                                         Op::FCmp,
                                         Op::AShr,
                                         Op::Xor,
                                         Op::SMin,
                                         Op::UMax,
                                         Op::LShr,
                                         Op::Shl,
                                         Op::And,
                                         Op::Or,
                                         Op::Add,
                                         Op::Sub,
                                         Op::Mul,
                                         Op::FAdd,
                                         Op::FSub,
                                         Op::FNeg};

Value drawSecondSource(Scribe &scribe, Value first) {
  const Type type = scribe.writer.typeOf(first);
  switch (scribe.random.below(8)) {
  case 0:
  case 1:
    return scribe.builder.poison(type);
  case 2:
    return first;
  case 3:
    return scribe.builder.constant(type, 0);
  case 4:
    return scribe.operands.any(type);
  default:
    return scribe.operands.variable(type);
  }
}

/// With no `y`, it draws one.
Value writeShuffle(Scribe &scribe, Value x, Value y = {}) {
  Random &random = scribe.random;
  const Type type = scribe.writer.typeOf(x);
  const unsigned lanes = type.lanes();
  const unsigned wanted =
      random.pick({lanes, lanes, lanes, lanes, lanes / 2, lanes / 2, lanes / 4, 2 * lanes});
  const unsigned count = std::clamp(wanted, 2U, std::min(kMaxLanes, kMaxVectorBits / type.bits()));
  y = y ? y : drawSecondSource(scribe, x);
  const bool hasOneSource = y == scribe.builder.poison(type);
  const bool hasGaps = random.oneIn(4);
  std::vector<Bits> mask = drawShuffleMask(random, lanes, count);
  for (Bits &pick : mask) {
    pick %= hasOneSource ? lanes : 2 * lanes;
    pick = hasGaps && random.oneIn(4) ? kPoisonLane : pick;
  }
  const Value picks = scribe.builder.constant(Type::vector(kI8, count), mask);
  return scribe.operands.add(scribe.writer.emit({Op::Shuffle, {x, y, picks}}));
}

/// Gives `x` if the op does not suit it.
Value writeNeighbour(Scribe &scribe, Value x, Op op) {
  const bool wrote =
      takesAsChiefOperand(op, scribe.writer.typeOf(x)) && scribe.expressions.apply(op, x);
  return wrote ? scribe.operands.inScope().back() : x;
}

/// A vector of that type, on which these ops have just been computed. Comparisons become full
/// lanes.
Value writeSource(Scribe &scribe, Type type, std::span<const Op> ops) {
  const Swarm &swarm = scribe.operands.swarm();
  const Type start = scribe.random.oneIn(3) ? scribe.random.pick(swarm.types) : type;
  Value value = scribe.operands.variable(start);
  for (const Op op : ops) {
    value = writeNeighbour(scribe, value, op);
    const Type made = scribe.writer.typeOf(value);
    const Type full = made.withElement(Type::integer(start.bits()));
    if (made.element() == kI1 && start.element() != kI1 && full.isValid()) {
      value = scribe.writer.cast(Op::SExt, value, full);
    }
  }
  const Type made = scribe.writer.typeOf(value);
  const bool hasSize = made.bits() * made.lanes() == type.bits() * type.lanes();
  return made != type && hasSize ? scribe.writer.cast(Op::Bitcast, value, type)
                                 : scribe.operands.convert(value, type);
}

/// A shuffle of two results is moved above their ops if those are alike.
Value shuffleResults(Scribe &scribe, Type type) {
  Random &random = scribe.random;
  std::vector<Op> ops(random.pick({1U, 1U, 2U}));
  std::ranges::generate(ops, [&] { return random.pick(kNeighbouringOps); });
  const Value first = writeSource(scribe, type, ops);
  if (random.oneIn(4)) {
    ops.back() = random.pick(kNeighbouringOps);
  }
  return writeShuffle(scribe, first, writeSource(scribe, type, ops));
}

void writeShuffleStrand(Scribe &scribe) {
  Random &random = scribe.random;
  const auto perhapsCompute = [&](Value x, uint32_t odds) {
    return random.oneIn(odds) ? writeNeighbour(scribe, x, random.pick(kNeighbouringOps)) : x;
  };
  const Type type = random.pick(scribe.operands.swarm().types);
  const bool joinsResults = type.isVector() && random.oneIn(2);
  Value value = joinsResults ? shuffleResults(scribe, type) : scribe.operands.variable(type);
  value = perhapsCompute(value, 4);
  for (uint32_t left = random.pick({1U, 1U, 2U, 3U}) - (joinsResults ? 1 : 0);
       left > 0 && scribe.writer.typeOf(value).isVector(); --left) {
    value = perhapsCompute(writeShuffle(scribe, value), 3);
  }
}

void writeShuffleFunction(CaseWriter &owner) {
  Random &random = owner.random();
  Swarm swarm = drawSwarm(random, owner.dialect(), {.floats = 1, .vectors = 1});
  swarm.extraExports = 0;
  if (owner.dialect().vectors) {
    const unsigned bits = random.pick(kRegisterBits);
    swarm.types.resize(2);
    std::ranges::generate(swarm.types, [&] {
      const Type element = random.pick({kI8, kI8, kI16, kI16, kI32, kI32, kI64, kF32, kF64});
      return Type::vector(element, std::max(bits / element.bits(), 2U));
    });
  }
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kShuffleStrands, [&] { writeShuffleStrand(scribe); });
}

} // namespace

Candidate makeShuffleCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kShuffleFunctions; ++count) {
    writeShuffleFunction(owner);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
