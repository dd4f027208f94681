#include "generators/vector/vector.h"

#include "generators/writer/branches.h"
#include "generators/writer/memory.h"
#include "generators/writer/strands.h"

#include <array>
#include <numeric>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 4;
constexpr unsigned kStrands = 5;
constexpr std::array kLengths = {1U, 2U, 2U, 3U, 3U, 4U, 6U};
constexpr unsigned kMaxBuiltLanes = 8;
constexpr uint16_t kBufferBytes = 64;

/// Fills a vector lane by lane, often with lanes of others, which compilers turn into shuffles.
void buildVector(Scribe &scribe, Type type) {
  Builder &builder = scribe.builder;
  std::vector<unsigned> order(type.lanes());
  std::iota(order.begin(), order.end(), 0);
  if (scribe.random.oneIn(4)) {
    scribe.random.shuffle(order);
  }
  const bool fromLanes = scribe.random.oneIn(2);
  Value vector = builder.poison(type);
  for (const unsigned lane : order) {
    const Value element =
        fromLanes && !scribe.random.oneIn(4)
            ? scribe.operands.convert(scribe.operands.variable(type), type.element())
            : scribe.operands.any(type.element());
    vector =
        scribe.writer.emit({Op::InsertElement, {vector, element, builder.integer(kI32, lane)}});
  }
  scribe.operands.add(vector);
}

/// A lane mask as machines hold it, all ones or all zeros, and perhaps seen at another lane width.
void buildWideMask(Scribe &scribe) {
  const Type type = scribe.operands.anyType();
  const Value mask = scribe.expressions.comparison(scribe.operands.variable(type));
  if (type.bits() == 1) {
    return;
  }
  const Type integers = type.withElement(Type::integer(type.bits()));
  const Value wide = scribe.operands.add(scribe.writer.cast(Op::SExt, mask, integers));
  const Type other = scribe.operands.anyType();
  if (other != integers && other.isInteger() && other.totalBits() == type.totalBits()) {
    scribe.operands.add(scribe.writer.cast(Op::Bitcast, wide, other));
  }
}

/// A reduction as it is written without an intrinsic: each round moves lanes down and combines
/// them, and leaves poison in those that are done. A round may move them by a wrong distance.
void reduceByShuffles(Scribe &scribe, Value vector) {
  Random &random = scribe.random;
  Builder &builder = scribe.builder;
  const Type type = scribe.writer.typeOf(vector);
  const Op op =
      type.isFloat()
          ? random.pick({Op::FAdd, Op::FMul, Op::Maximum})
          : random.pick({Op::Add, Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::SMax, Op::UMin});
  for (unsigned live = type.lanes(); live > 1;) {
    const unsigned distance = random.oneIn(8) ? random.between(1, live - 1) : live / 2;
    std::vector<Bits> mask(type.lanes(), kPoisonLane);
    live -= distance;
    std::iota(mask.begin(), mask.begin() + live, distance);
    const Value moved = scribe.writer.emit(
        {Op::Shuffle,
         {vector, builder.poison(type), builder.constant(type.withElement(kI8), mask)}});
    vector = scribe.writer.emit(op, vector, moved);
  }
  scribe.operands.add(scribe.writer.emit(Op::ExtractElement, vector, builder.integer(kI64, 0)));
}

void useMemory(Scribe &scribe, GlobalId buffer) {
  Memory memory(scribe);
  memory.addGlobal(buffer);
  for (uint32_t count = scribe.random.between(1, 2); count > 0; --count) {
    const auto access =
        scribe.random.pick({&Memory::load, &Memory::store, &Memory::update, &Memory::update});
    (memory.*access)();
  }
}

void writeStrand(Scribe &scribe, GlobalId buffer) {
  Random &random = scribe.random;
  const Type type = scribe.operands.anyType();
  if (type.isVector() && type.lanes() <= kMaxBuiltLanes && random.oneIn(8)) {
    buildVector(scribe, type);
  }
  for (uint32_t count = random.oneIn(8) ? 2 : 0; count > 0; --count) {
    buildWideMask(scribe);
  }
  if (buffer && !random.oneIn(4)) {
    useMemory(scribe, buffer);
    scribe.expressions.steps(random.below(3));
  } else {
    scribe.expressions.steps(random.pick(kLengths));
  }
  if (type.isVector() && random.oneIn(16)) {
    reduceByShuffles(scribe, scribe.operands.variable(type));
  }
  if (random.oneIn(16)) {
    writeIf(scribe, scribe.expressions.condition(), [&] { scribe.expressions.step(); });
  }
}

void writeFunction(CaseWriter &owner, GlobalId buffer) {
  Random &random = owner.random();
  const Theme theme{.integers = 2,
                    .overflow = random.below(2) * 2,
                    .floats = random.oneIn(3) ? 3U : 0U,
                    .vectors = random.between(2, 4)};
  Swarm swarm = drawSwarm(random, owner.dialect(), theme);
  if (random.oneIn(16)) {
    foldConstants(random, swarm);
  }
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kStrands, [&] { writeStrand(scribe, buffer); });
}

} // namespace

Candidate makeVectorCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  const GlobalId buffer = random.oneIn(4)
                              ? owner.addGlobal(kI32, kBufferBytes / kI32.storeSize(), kBufferBytes)
                              : GlobalId{};
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner, buffer);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
