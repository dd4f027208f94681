#include "generators/writer/loops.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxCarried = 6;
constexpr unsigned kMaxTangleBlocks = 6;
constexpr unsigned kMaxFuel = 5;

std::vector<Value> drawCarried(Scribe &scribe) {
  std::vector<Value> values(scribe.random.between(1, scribe.random.oneIn(2) ? 2 : kMaxCarried));
  for (Value &value : values) {
    value = scribe.operands.any(scribe.operands.anyType());
  }
  return values;
}

std::vector<Value> addPhis(Scribe &scribe, std::span<const Value> like) {
  std::vector<Value> phis;
  phis.reserve(like.size());
  for (const Value value : like) {
    phis.push_back(scribe.builder.phi(scribe.writer.typeOf(value)));
  }
  return phis;
}

void addIncoming(Scribe &scribe, std::span<const Value> phis, std::span<const Value> values,
                 Block from) {
  for (size_t index = 0; index < phis.size(); ++index) {
    scribe.writer.addIncoming(phis[index], values[index], from);
  }
}

void addToScope(Scribe &scribe, std::span<const Value> values) {
  for (const Value value : values) {
    scribe.operands.add(value);
  }
}

/// What the phis become: some change, some stay, and those of one type change places.
std::vector<Value> drawNext(Scribe &scribe, std::span<const Value> phis) {
  Random &random = scribe.random;
  std::vector<Value> next(phis.begin(), phis.end());
  for (Value &value : next) {
    const Type type = scribe.writer.typeOf(value);
    if (random.oneIn(2)) {
      const Op op = type.isFloat() ? random.pick({Op::FAdd, Op::FSub, Op::Maximum})
                                   : random.pick({Op::Add, Op::Add, Op::Sub, Op::Xor, Op::Mul,
                                                  Op::Or, Op::SMax, Op::UMin});
      const Value changed = scribe.expressions.apply(op, value);
      value = changed ? changed : value;
    } else if (random.oneIn(2)) {
      value = scribe.operands.variable(type);
    }
  }
  for (Value &value : next) {
    Value &other = next[random.below(next.size())];
    if (scribe.writer.typeOf(value) == scribe.writer.typeOf(other)) {
      std::swap(value, other);
    }
    scribe.writer.markUsed(value);
    scribe.writer.markUsed(other);
  }
  return next;
}

/// `for (i = start; i PREDICATE limit; i += step)`.
struct Counting {
  Value start;
  Value limit;
  int64_t step = 1;
  Predicate predicate = Predicate::Ne;
  Flags flags = kNoFlags;
  /// The counter stays below this, unless it is 0.
  uint32_t bound = 0;
};

Counting drawCounting(Scribe &scribe, uint32_t maxTrips) {
  Random &random = scribe.random;
  const Type type = random.pick({kI8, kI16, kI32, kI32, kI64, kI64});
  const Value trips = scribe.operands.below(type, maxTrips);
  const Value zero = scribe.builder.integer(type, 0);
  if (random.oneIn(4)) {
    return {.start = trips,
            .limit = zero,
            .step = -1,
            .predicate = random.pick({Predicate::Ne, Predicate::Sgt}),
            .flags = random.pick({kNoFlags, kNsw}),
            .bound = maxTrips};
  }
  if (random.oneIn(4)) {
    // It may wrap on its way.
    const Value start = scribe.operands.any(type);
    return {.start = start, .limit = scribe.writer.emit(Op::Add, start, trips)};
  }
  const uint32_t step = random.pick({1U, 1U, 1U, 2U, 3U});
  return {.start = zero,
          .limit = trips,
          .step = step,
          .predicate = random.pick({Predicate::Ult, Predicate::Slt, Predicate::Sle}),
          .flags = random.oneIn(2) ? drawFlags(random, Op::Add) : kNoFlags,
          .bound = maxTrips + step};
}

void branchWhile(Scribe &scribe, const Counting &counting, Value counter, Block again, Block exit) {
  Builder &builder = scribe.builder;
  if (scribe.random.oneIn(3)) {
    builder.condBr(builder.icmp(ir::inverted(counting.predicate), counter, counting.limit), exit,
                   again);
  } else {
    builder.condBr(builder.icmp(counting.predicate, counter, counting.limit), again, exit);
  }
}

class Tangle {
public:
  Tangle(Scribe &scribe, ComputedGoto computedGoto)
      : scribe_(scribe), builder_(scribe.builder), random_(scribe.random),
        computedGoto_(computedGoto) {}

  void write(BodyWriter body) {
    const std::vector<Value> carried = drawCarried(scribe_);
    const Block before = builder_.currentBlock();
    // The last node is the way out.
    std::vector<Block> blocks(random_.between(3, kMaxTangleBlocks + 1));
    std::ranges::generate(blocks, [&] { return builder_.createBlock(); });
    random_.shuffle(blocks);
    for (const Block block : blocks) {
      builder_.setBlock(block);
      nodes_.push_back({block, builder_.phi(kI32), addPhis(scribe_, carried)});
    }
    builder_.setBlock(before);
    const Value fuel = builder_.integer(kI32, random_.between(2, kMaxFuel));
    leave(0, fuel, carried, scribe_.openScope());
    for (size_t index = 0; index + 1 < nodes_.size(); ++index) {
      const Node &node = nodes_[index];
      builder_.setBlock(node.block);
      const size_t scope = scribe_.openScope();
      addToScope(scribe_, node.phis);
      body();
      leave(index + 1, node.fuel, drawNext(scribe_, node.phis), scope);
    }
    builder_.setBlock(nodes_.back().block);
    addToScope(scribe_, nodes_.back().phis);
  }

private:
  struct Node {
    Block block;
    Value fuel;
    std::vector<Value> phis;
  };

  /// Ends the current block. It can always go on to `next`, so that every node is reachable.
  void leave(size_t next, Value fuel, std::span<const Value> carried, size_t scope) {
    std::vector<size_t> targets = {next};
    for (uint32_t count = random_.pick({0U, 1U, 1U, 1U, 1U, 4U}); count > 0; --count) {
      targets.push_back(random_.below(nodes_.size()));
    }
    Value hasFuel;
    if (std::ranges::min(targets) < next) {
      fuel = builder_.sub(fuel, builder_.integer(kI32, 1));
      hasFuel = builder_.icmp(Predicate::Sgt, fuel, builder_.integer(kI32, 0));
    }
    if (targets.size() == 1) {
      scribe_.closeScope(scope);
      builder_.br(nodes_[next].block);
    } else if (targets.size() == 2) {
      branch(nodes_[next].block, nodes_[targets[1]].block, hasFuel, scope);
    } else {
      switchOver(targets, hasFuel, scope);
    }
    const Block from = builder_.currentBlock();
    for (const Node &node : nodes_) {
      const std::span<const Block> successors = scribe_.writer.body().successors(from);
      if (std::ranges::find(successors, node.block) != successors.end()) {
        builder_.addIncoming(node.fuel, fuel, from);
        addIncoming(scribe_, node.phis, carried, from);
      }
    }
  }

  void branch(Block next, Block other, Value hasFuel, size_t scope) {
    Value taken = scribe_.expressions.condition();
    scribe_.writer.markUsed(taken);
    scribe_.closeScope(scope);
    taken = hasFuel ? builder_.bitAnd(taken, hasFuel) : taken;
    if (computedGoto_ == ComputedGoto::Sometimes && next != other && random_.oneIn(2)) {
      const Value far = builder_.address(other);
      builder_.indirectBr(builder_.select(taken, far, builder_.address(next)), {next, other});
    } else {
      builder_.condBr(taken, other, next);
    }
  }

  void switchOver(std::span<const size_t> targets, Value hasFuel, size_t scope) {
    Value selector = scribe_.operands.variable(scribe_.operands.integerType());
    if (scribe_.random.oneIn(2) && scribe_.writer.typeOf(selector).bits() > 3) {
      selector = scribe_.operands.keepBelow(selector, 8);
    }
    std::vector<Value> values = drawCaseValues(scribe_, selector, 2 * targets.size());
    scribe_.writer.markUsed(selector);
    scribe_.closeScope(scope);
    if (hasFuel) {
      selector = builder_.select(hasFuel, selector, values.front());
    }
    std::vector<SwitchCase> cases;
    cases.reserve(values.size());
    for (const Value value : values) {
      cases.push_back({value, nodes_[targets[cases.size() % targets.size()]].block});
    }
    builder_.switchOn(selector, nodes_[targets.back()].block, cases);
  }

  Scribe &scribe_;
  Builder &builder_;
  Random &random_;
  ComputedGoto computedGoto_;
  std::vector<Node> nodes_;
};

} // namespace

void writeLoop(Scribe &scribe, Memory &memory, uint32_t maxTrips, BodyWriter body) {
  Builder &builder = scribe.builder;
  const Counting counting = drawCounting(scribe, maxTrips);
  const Type type = scribe.writer.typeOf(counting.start);
  const std::vector<Value> initial = drawCarried(scribe);
  const Block before = builder.currentBlock();
  const Block header = builder.createBlock();
  builder.br(header);

  builder.setBlock(header);
  const Value counter = builder.phi(type);
  const std::vector<Value> phis = addPhis(scribe, initial);
  scribe.writer.addIncoming(counter, counting.start, before);
  addIncoming(scribe, phis, initial, before);
  Block exit;
  if (scribe.random.oneIn(2)) {
    const Block first = builder.createBlock();
    exit = builder.createBlock();
    branchWhile(scribe, counting, counter, first, exit);
    builder.setBlock(first);
  }

  const size_t scope = scribe.openScope();
  scribe.operands.add(counter);
  scribe.writer.markUsed(counter);
  addToScope(scribe, phis);
  const Memory::Counter outer =
      std::exchange(memory.counter, {counting.bound != 0 ? counter : Value{}, counting.bound});
  body();
  memory.counter = outer;
  const std::vector<Value> next = drawNext(scribe, phis);
  scribe.closeScope(scope);

  const Value stepped = builder.add(counter, builder.integer(type, counting.step), counting.flags);
  builder.addIncoming(counter, stepped, builder.currentBlock());
  addIncoming(scribe, phis, next, builder.currentBlock());
  const bool testsAtTop = static_cast<bool>(exit);
  if (testsAtTop) {
    builder.br(header);
  } else {
    exit = builder.createBlock();
    // With no trip to make, the stepped counter would already be past an equality test.
    const bool testsOld = counting.predicate == Predicate::Ne || scribe.random.oneIn(4);
    branchWhile(scribe, counting, testsOld ? counter : stepped, header, exit);
  }

  builder.setBlock(exit);
  for (size_t index = 0; index < phis.size(); ++index) {
    const Value last = testsAtTop || scribe.random.oneIn(3) ? phis[index] : next[index];
    scribe.observe(scribe.operands.add(last));
  }
  if (scribe.random.oneIn(2)) {
    scribe.observe(counter);
  }
}

void writeTangle(Scribe &scribe, ComputedGoto computedGoto, BodyWriter body) {
  Tangle(scribe, computedGoto).write(body);
}

} // namespace lockstep::generators
