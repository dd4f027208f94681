#include "generators/address/address.h"

#include "generators/address/tables.h"
#include "generators/edit/compact.h"
#include "generators/vary/vary.h"
#include "generators/writer/strands.h"

#include <array>
#include <utility>
#include <vector>

// Nothing is read through these pointers, so they may leave their object and break their flags.
namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 6;
constexpr unsigned kStrands = 6;
constexpr unsigned kArguments = 5;
constexpr uint32_t kStrandsPerTable = 5;
constexpr uint32_t kObjectSize = 64;
constexpr uint16_t kObjectAlignment = 16;
constexpr int kLeastIndex = -4;
constexpr int kGreatestIndex = 8;
constexpr std::array kFlagChances = {0U, 40U, 60U, 90U};

class Addresses {
public:
  Addresses(Scribe &scribe, GlobalId object) : scribe_(scribe) {
    for (uint32_t count = random_.between(1, 2); count > 0; --count) {
      origins_.push_back(
          scribe.writer.addArgument(kPtr, Domain::pointerInto(object, kObjectSize + 1, 1)));
    }
    if (random_.oneIn(3)) {
      origins_.push_back(builder_.address(object));
    }
  }

  void writeStrand() {
    indexes_.clear();
    scale_ = random_.pick({1U, 1U, 1U, 2U, 3U, 4U, 8U});
    const bool isNumber = random_.oneIn(5);
    pointers_ = {isNumber ? fromNumber() : random_.pick(origins_)};
    const Value last = walk(pointers_.front(), random_.between(1, 3));
    const auto other = [&] {
      const Value start = random_.pick(isNumber || !random_.oneIn(4) ? pointers_ : origins_);
      return walk(start == last ? pointers_.front() : start, random_.below(3));
    };
    enum Use : uint8_t { Stored, Tested, Compared, Subtracted, Masked };
    // Only stored, as it may be poison.
    switch (random_.pick({Stored, Stored, Tested, Compared, Compared, Subtracted, Masked})) {
    case Stored:
      return scribe_.observe(last);
    case Tested:
      return scribe_.observe(compare(last, builder_.null()));
    case Compared:
      return scribe_.observe(compare(last, other()));
    case Subtracted:
      return scribe_.observe(distance(last, other()));
    case Masked:
      const Value mask = builder_.integer(kI64, random_.below(kObjectAlignment));
      return scribe_.observe(builder_.bitAnd(asNumber(last), mask));
    }
  }

private:
  Value asNumber(Value pointer) { return scribe_.writer.cast(Op::PtrToInt, pointer, kI64); }

  Value distance(Value to, Value from) {
    const Value end = asNumber(to);
    return builder_.sub(end, asNumber(from));
  }

  Value compare(Value x, Value y) {
    const Predicate equality = random_.pick({Predicate::Eq, Predicate::Ne});
    const Predicate any = drawPredicate(random_, kPtr);
    return builder_.icmp(random_.oneIn(2) ? equality : any, x, y);
  }

  /// With some bits that a compiler can know.
  Value fromNumber() {
    Value number = scribe_.operands.variable(kI64);
    if (!random_.oneIn(3)) {
      const Op op = random_.pick({Op::Or, Op::Or, Op::And, Op::Add});
      number = scribe_.writer.emit(op, number, scribe_.operands.constant(kI64));
    }
    return scribe_.writer.cast(Op::IntToPtr, number, kPtr);
  }

  Value freshIndex() {
    const Type type = random_.pick({kI64, kI64, kI64, kI32, kI8});
    if (random_.oneIn(3)) {
      const int near = kLeastIndex + static_cast<int>(random_.below(kGreatestIndex - kLeastIndex));
      return random_.oneIn(4) ? scribe_.operands.constant(type) : builder_.integer(type, near);
    }
    const Domain near = Domain::countBetween(kLeastIndex, kGreatestIndex);
    const Value fresh = scribe_.operands.fresh(type, random_.oneIn(3) ? Domain() : near);
    return fresh ? fresh : scribe_.operands.variable(type);
  }

  Value index() {
    Value index = indexes_.empty() || !random_.oneIn(4) ? freshIndex() : random_.pick(indexes_);
    if (!scribe_.writer.body().isConstant(index) && random_.oneIn(3)) {
      const Op op = random_.pick({Op::Add, Op::Add, Op::Sub, Op::Shl, Op::Mul, Op::And, Op::Or,
                                  Op::ZExt, Op::SExt, Op::AShr});
      const Value computed = scribe_.expressions.apply(op, index);
      index = computed && scribe_.writer.typeOf(computed).bits() <= kI64.bits() ? computed : index;
    }
    return indexes_.emplace_back(index);
  }

  Value advance(Value pointer) {
    const Value by = pointer != pointers_.front() && random_.oneIn(8)
                         ? distance(pointers_.front(), pointer)
                         : index();
    const uint32_t scale = random_.oneIn(4) ? 1 : scale_;
    const Flags flags = random_.percent(flagChance_) ? drawFlags(random_, Op::PtrAdd) : kNoFlags;
    return builder_.ptrAdd(pointer, by, scale, flags);
  }

  Value eitherWay(Value pointer) {
    const Value start = random_.oneIn(4) ? random_.pick(pointers_) : pointer;
    return random_.oneIn(4) ? start : advance(start);
  }

  Value condition() {
    return scribe_.expressions.comparison(scribe_.operands.variable(scribe_.operands.anyType()));
  }

  Value select(Value pointer) {
    const Value first = eitherWay(pointer);
    const Value second = eitherWay(pointer);
    return builder_.select(condition(), first, second);
  }

  Value merge(Value pointer) {
    const std::array arms = {builder_.createBlock(), builder_.createBlock()};
    const Block join = builder_.createBlock();
    builder_.condBr(condition(), arms.front(), arms.back());
    const Variable merged = builder_.createVariable(kPtr);
    const std::vector<Value> outerIndexes = indexes_;
    for (const Block arm : arms) {
      builder_.setBlock(arm);
      const size_t scope = scribe_.openScope();
      builder_.set(merged, eitherWay(pointer));
      scribe_.closeScope(scope);
      indexes_ = outerIndexes;
      builder_.br(join);
    }
    builder_.setBlock(join);
    return builder_.get(merged);
  }

  Value addAsNumber(Value pointer) {
    const Value by = scribe_.operands.convert(index(), kI64);
    return scribe_.writer.cast(Op::IntToPtr, builder_.add(asNumber(pointer), by), kPtr);
  }

  Value walk(Value pointer, uint32_t steps) {
    for (; steps > 0; --steps) {
      const auto rarer = random_.pick(
          {&Addresses::select, &Addresses::merge, &Addresses::merge, &Addresses::addAsNumber});
      const auto step = random_.oneIn(3) ? rarer : &Addresses::advance;
      pointer = pointers_.emplace_back((this->*step)(pointer));
    }
    return pointer;
  }

  Scribe &scribe_;
  Builder &builder_ = scribe_.builder;
  Random &random_ = scribe_.random;
  const uint32_t flagChance_ = random_.pick(kFlagChances);
  std::vector<Value> origins_;
  // These are of the strand in hand.
  std::vector<Value> pointers_;
  std::vector<Value> indexes_;
  uint32_t scale_ = 1;
};

void writeFunction(CaseWriter &owner, GlobalId object) {
  Random &random = owner.random();
  Swarm swarm = drawSwarm(random, owner.dialect().withUsualWidths(), {});
  swarm.maxArguments = kArguments;
  swarm.dirtyLeaves = swarm.loadedLeaves = 0;
  swarm.anchorsKept = kAnchorCount;
  Scribe scribe(owner, std::move(swarm));
  Addresses addresses(scribe, object);
  writeStrands(scribe, kStrands, [&] {
    random.oneIn(kStrandsPerTable) ? lookUpInTable(scribe) : addresses.writeStrand();
  });
}

} // namespace

Candidate makeAddressCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  const GlobalId object = owner.addGlobal(kI8, kObjectSize, kObjectAlignment);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner, object);
  }
  // The inputs come first, as the solver does not look into calls.
  Candidate candidate = std::move(owner).finish();
  for (const FunctionId function : calledFunctions(candidate.subject)) {
    // What is inferred of a pointer's function is as much a promise as a flag is.
    for (uint32_t count = random.below(3); count > 0; --count) {
      outlineInstructions(candidate.subject.module, function, random);
    }
  }
  return candidate;
}

} // namespace lockstep::generators
