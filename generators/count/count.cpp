// Nothing here makes a loop end or a flag true. The calls for which they are not are left out.
#include "generators/count/count.h"

#include "generators/count/invariants.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 10;
constexpr std::array kFlagChances = {0U, 50U, 50U, 100U};

class Counts {
public:
  explicit Counts(CaseWriter &owner) : kernel_(owner) {}

  void write() && {
    kernel_.scribe.writer.doubtEnd();
    const Block end = builder_.createBlock();
    for (uint32_t count = random_.pick({0U, 0U, 0U, 1U, 1U, 2U}); count > 0; --count) {
      writeGuard(end);
    }
    for (uint32_t count = random_.oneIn(4) ? 2 : 1; count > 0; --count) {
      writeLoop(random_.oneIn(4) ? 2 : 1);
    }
    builder_.br(end);
    builder_.setBlock(end);
    kernel_.operands.add(result_.get());
    kernel_.scribe.finish();
  }

private:
  struct Counter {
    Local variable;
    Op op = Op::Add;
    /// With none, it moves by the first counter of its loop.
    Value stride;
  };
  struct Loop {
    std::vector<Counter> counters;
    Block exit;
    Value limit;
  };

  Value emit(Op op, Value x, Value y) {
    const Flags flags = random_.percent(flagChance_) ? drawFlags(random_, op) : kNoFlags;
    return builder_.emit(op, {x, y}, {.flags = flags});
  }

  Value compare(Value x, Value y) {
    const Predicate equality = random_.pick({Predicate::Eq, Predicate::Ne});
    const Predicate any = random_.pick(ir::integerPredicates());
    return builder_.icmp(random_.oneIn(4) ? equality : any, x, y);
  }

  void stayIf(Value condition, Block exit) {
    const Block further = builder_.createBlock();
    builder_.condBr(condition, further, exit);
    builder_.setBlock(further);
  }

  void writeGuard(Block end) {
    const Value guarded = invariants_.variable();
    const Value other = invariants_.any();
    const Predicate any = random_.pick(ir::integerPredicates());
    const Predicate passes = any == Predicate::Eq ? Predicate::Ne : any;
    stayIf(builder_.icmp(passes, guarded, other == guarded ? builder_.integer(type_, 0) : other),
           end);
  }

  Counter drawCounter(Value start, bool isFirst) {
    Counter counter{kernel_.declare(start), Op::Add, invariants_.distance()};
    if (random_.oneIn(8)) {
      counter.op = random_.pick({Op::Mul, Op::Shl, Op::LShr, Op::AShr, Op::UDiv, Op::Xor});
      counter.stride = builder_.integer(type_, random_.between(1, 3));
    } else if (random_.oneIn(8)) {
      counter.op = Op::Sub;
    } else if (!isFirst && random_.oneIn(4)) {
      counter.stride = {};
    }
    return counter;
  }

  void advance(const Loop &loop) {
    for (const Counter &counter : loop.counters) {
      const Value stride = counter.stride ? counter.stride : loop.counters.front().variable.get();
      counter.variable.set(emit(counter.op, counter.variable.get(), stride));
    }
  }

  /// Something that scalar evolution can follow, in the function's type.
  Value derive(Value x) {
    enum Way : uint8_t { Moved, Scaled, Divided, Limited, Narrowed };
    switch (random_.pick({Moved, Moved, Moved, Scaled, Divided, Limited, Narrowed})) {
    case Moved: {
      const Op op = random_.pick({Op::Add, Op::Add, Op::Sub});
      const Value by = invariants_.any();
      return random_.oneIn(4) ? emit(op, by, x) : emit(op, x, by);
    }
    case Scaled:
      return emit(Op::Mul, x, invariants_.distance());
    case Divided: {
      const Op op = random_.pick(
          {Op::UDiv, Op::URem, Op::SDiv, Op::SRem, Op::LShr, Op::AShr, Op::Shl, Op::And, Op::Or});
      return builder_.emit(op, {x, builder_.integer(type_, random_.between(1, 4))});
    }
    case Limited: {
      const Op op = random_.pick({Op::SMin, Op::SMax, Op::UMin, Op::UMax, Op::USubSat});
      return builder_.emit(op, {x, invariants_.position()});
    }
    case Narrowed:
      break;
    }
    const Type narrow = random_.pick({kI1, kI8, kI8, kI16});
    return kernel_.operands.convert(kernel_.operands.convert(x, narrow), type_);
  }

  Value term(const Loop &loop) {
    Value x =
        (random_.oneIn(2) ? loop.counters.front() : random_.pick(loop.counters)).variable.get();
    for (uint32_t count = random_.pick({0U, 0U, 0U, 1U, 1U, 2U}); count > 0; --count) {
      x = derive(x);
    }
    return x;
  }

  Value test(const Loop &loop) {
    Value x = term(loop);
    Value y = random_.oneIn(8) ? term(loop) : invariants_.position();
    if (type_ != kI64 && random_.oneIn(4)) {
      const Type wide = random_.pick({Type::integer(2 * type_.bits()), kI64});
      x = kernel_.operands.convert(x, wide);
      y = kernel_.operands.convert(y, wide);
    }
    return random_.oneIn(4) ? compare(y, x) : compare(x, y);
  }

  Value condition(const Loop &loop) {
    const Value first = test(loop);
    if (!random_.oneIn(4)) {
      return first;
    }
    const Value second = test(loop);
    return kernel_.connect(random_.pick({Op::And, Op::And, Op::Or}), first, second);
  }

  /// Mostly that the first counter has not yet come to a limit that lies on its way.
  Value goesOn(const Loop &loop) {
    using enum Predicate;
    if (random_.oneIn(4)) {
      return condition(loop);
    }
    const Counter &counter = loop.counters.front();
    const ir::Body &body = kernel_.scribe.writer.body();
    const bool isNegative =
        body.isConstant(counter.stride) && body.bits(counter.stride) >> (type_.bits() - 1) != 0;
    const bool falls =
        isNegative != llvm::is_contained({Op::Sub, Op::LShr, Op::AShr, Op::UDiv}, counter.op);
    const Predicate predicate =
        falls ? random_.pick({Ne, Sgt, Sge, Ugt, Uge}) : random_.pick({Ne, Slt, Sle, Ult, Ule});
    const Value x = random_.oneIn(4) ? derive(counter.variable.get()) : counter.variable.get();
    const Value first = builder_.icmp(predicate, x, loop.limit);
    if (!random_.oneIn(4)) {
      return first;
    }
    const Value second = test(loop);
    return kernel_.connect(Op::And, first, second);
  }

  void addToResult(Value value) {
    const Value wide = kernel_.operands.convert(value, kI64);
    const Value old = result_.get();
    result_.set(builder_.add(isSum_ ? old : builder_.mul(old, builder_.integer(kI64, 3)), wide));
  }

  void writeStatement(const Loop &loop) {
    enum Way : uint8_t { Summed, Tested, Branched, Checked, Stored, Left };
    switch (random_.pick({Summed, Summed, Tested, Branched, Checked, Stored, Left, Left})) {
    case Summed:
      return addToResult(term(loop));
    case Tested:
      return addToResult(condition(loop));
    case Branched:
      return kernel_.branch(condition(loop), [&] { writeStatement(loop); });
    case Checked: {
      const Op op = random_.pick({Op::SAddOverflow, Op::UAddOverflow, Op::SSubOverflow,
                                  Op::USubOverflow, Op::SMulOverflow, Op::UMulOverflow});
      const Value x = term(loop);
      return addToResult(builder_.results(builder_.emit(op, {x, invariants_.any()})).second);
    }
    case Stored:
      return kernel_.scribe.observe(term(loop));
    case Left:
      return stayIf(condition(loop), loop.exit);
    }
  }

  void writeBody(const Loop &loop, unsigned depth) {
    for (uint32_t count = random_.pick({0U, 0U, 1U, 1U, 2U}); count > 0; --count) {
      writeStatement(loop);
    }
    if (depth > 1) {
      const size_t scope = invariants_.openScope();
      invariants_.add(term(loop));
      writeLoop(depth - 1);
      invariants_.closeScope(scope);
    }
  }

  void writeLoop(unsigned depth) {
    Loop loop{.exit = builder_.createBlock()};
    Value start = invariants_.variable();
    loop.limit = invariants_.positionOtherThan(start);
    if (random_.oneIn(2)) {
      std::swap(start, loop.limit);
    }
    loop.counters.push_back(drawCounter(start, true));
    for (uint32_t count = random_.pick({0U, 1U, 1U, 2U}); count > 0; --count) {
      start = random_.oneIn(2) ? invariants_.position() : builder_.integer(type_, 0);
      loop.counters.push_back(drawCounter(start, false));
    }
    const Local trips = kernel_.declare(builder_.integer(kI32, 0));
    const bool testsFirst = random_.oneIn(4);
    const Block header = builder_.createBlock();
    builder_.br(header);
    builder_.setBlock(header);
    if (testsFirst) {
      stayIf(goesOn(loop), loop.exit);
    }
    writeBody(loop, depth);
    trips.set(builder_.add(trips.get(), builder_.integer(kI32, 1)));
    writeLatch(loop, header, testsFirst);
    builder_.setBlock(loop.exit);
    addToResult(random_.oneIn(2) ? trips.get() : term(loop));
  }

  void writeLatch(const Loop &loop, Block header, bool isTested) {
    const Value early = !isTested && random_.oneIn(4) ? goesOn(loop) : Value{};
    advance(loop);
    if (isTested) {
      builder_.br(header);
      return;
    }
    builder_.condBr(early ? early : goesOn(loop), header, loop.exit);
  }

  Kernel kernel_;
  Builder &builder_ = kernel_.builder;
  Random &random_ = kernel_.random;
  const Type type_ = random_.pick({kI8, kI8, kI16, kI32, kI32, kI32, kI64});
  const uint32_t flagChance_ = random_.pick(kFlagChances);
  /// A sum has a closed form, and a hash shows the order of its terms.
  const bool isSum_ = random_.oneIn(2);
  Invariants invariants_{kernel_, type_};
  const Local result_ = kernel_.declare(builder_.integer(kI64, 0));
};

} // namespace

Candidate makeCountCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    Counts(owner).write();
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
