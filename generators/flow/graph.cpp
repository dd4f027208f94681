#include "generators/flow/graph.h"

#include <array>
#include <numeric>

namespace lockstep::generators {
namespace {

constexpr uint32_t kMostFuel = 12;
/// In percent, for each function: that a block marks the path.
constexpr std::array kMarkChances = {0U, 30U, 100U};

} // namespace

States States::draw(Random &random) {
  const Type type = random.pick({kI8, kI16, kI32, kI32, kI32, kI64});
  return {type, random.pick({0, 0, 0, 1, -1, -2})};
}

Graph::Graph(Kernel &kernel, States states, Shape shape)
    : kernel_(kernel), states_(states), shape_(shape), markChance_(random_.pick(kMarkChances)),
      burnsFuel_(random_.oneIn(2)) {
  for (uint32_t count = random_.between(2, 3); count > 0; --count) {
    const bool isGiven = numbers_.empty() || random_.oneIn(2);
    numbers_.push_back(kernel_.declare(isGiven ? given() : state()));
  }
  for (uint32_t count = random_.between(1, 3); count > 0; --count) {
    const Value tested = given();
    fixedFlags_.push_back(compare(tested, state()));
    flags_.push_back(kernel_.declare(random_.pick(fixedFlags_)));
  }
  path_ = kernel_.declare(builder_.integer(kI32, 1));
  fuel_ = kernel_.declare(builder_.integer(kI32, random_.between(1, kMostFuel)));
}

void Graph::write(Statement extra) {
  if (!burnsFuel_ && shape_.backChance != 0) {
    kernel_.scribe.writer.doubtEnd();
  }
  blocks_.resize(random_.between(shape_.leastBlocks, shape_.mostBlocks));
  for (Block &block : blocks_) {
    block = builder_.createBlock();
  }
  builder_.br(blocks_.front());
  for (uint32_t index = 0; index + 1 < blocks_.size(); ++index) {
    builder_.setBlock(blocks_[index]);
    const Value stateOnEntry = number();
    writeStatements(extra);
    leave(index, random_.oneIn(2) ? stateOnEntry : number());
  }
  builder_.setBlock(blocks_.back());
  writeStatements(extra);
}

Value Graph::state() {
  return builder_.integer(type(), states_.first + random_.below(States::kCount));
}

Value Graph::given() {
  if (const FunctionWriter &writer = kernel_.scribe.writer; !writer.isSubject()) {
    std::vector<Value> parameters(writer.arguments().begin(), writer.arguments().end());
    std::erase_if(parameters, [&](Value each) { return writer.typeOf(each) != type(); });
    return random_.pick(parameters);
  }
  const int64_t beyond = states_.first + States::kCount;
  return random_.oneIn(4) ? kernel_.operands.variable(type())
                          : kernel_.indexes.argument(type(), states_.first, beyond).value;
}

Value Graph::compare(Value x, Value y) {
  const Predicate equality = random_.pick({Predicate::Eq, Predicate::Ne});
  const Predicate any = random_.pick(ir::integerPredicates());
  return builder_.icmp(random_.oneIn(2) ? equality : any, x, y);
}

Value Graph::flag(unsigned depth) {
  enum Way : uint8_t { Kept, Fixed, Compared, Inverted, Connected };
  const Way way = depth == 0 ? random_.pick({Kept, Kept, Fixed, Compared})
                             : random_.pick({Kept, Compared, Inverted, Connected});
  if (way == Kept || way == Fixed) {
    return way == Kept ? random_.pick(flags_).get() : random_.pick(fixedFlags_);
  }
  if (way == Compared) {
    const Value x = number();
    return compare(x, numberOrState());
  }
  const Value first = flag(depth - 1);
  if (way == Inverted) {
    return builder_.bitXor(first, builder_.boolean(true));
  }
  const Value second = flag(depth - 1);
  return random_.oneIn(8) ? builder_.bitXor(first, second)
                          : kernel_.connect(random_.pick({Op::And, Op::Or}), first, second);
}

Value Graph::nextOf(const Local &variable) {
  enum Way : uint8_t { Set, Stepped, Chosen, Widened, Computed };
  switch (random_.pick({Set, Set, Set, Set, Stepped, Stepped, Chosen, Widened, Computed})) {
  case Set:
    return numberOrState();
  case Stepped: {
    const Op op = random_.pick({Op::Add, Op::Add, Op::Sub, Op::Xor, Op::And, Op::Or, Op::Mul});
    const Value old = variable.get();
    return builder_.emit(op, {old, numberOrState()});
  }
  case Chosen: {
    const Value condition = flag(1);
    const Value chosen = numberOrState();
    return builder_.select(condition, chosen, numberOrState());
  }
  case Widened: {
    const Value condition = flag(1);
    return builder_.resize(condition, type(), random_.pick({Extension::Zero, Extension::Sign}));
  }
  case Computed:
    break;
  }
  return kernel_.formula(std::array{number()}, type());
}

void Graph::setSomeVariable() {
  if (random_.oneIn(3)) {
    const Value value = random_.oneIn(4) ? builder_.boolean(random_.oneIn(2)) : flag(2);
    random_.pick(flags_).set(value);
  } else if (kernel_.scribe.writer.isSubject() && random_.oneIn(8)) {
    kernel_.scribe.observe(random_.oneIn(2) ? number() : flag(1));
  } else {
    const Local variable = random_.pick(numbers_);
    variable.set(nextOf(variable));
  }
}

void Graph::mark(Value term) {
  const Value tripled = builder_.mul(path_->get(), builder_.integer(kI32, 3));
  path_->set(builder_.add(tripled, term));
}

void Graph::take(Value value) {
  if (builder_.typeOf(value) == type() && random_.oneIn(2)) {
    random_.pick(numbers_).set(value);
    return;
  }
  if (builder_.typeOf(value) == kI64) {
    value = builder_.bitXor(value, builder_.lshr(value, builder_.integer(kI64, kI32.bits())));
  }
  mark(builder_.resize(value, kI32, Extension::Zero));
}

void Graph::writeStatements(Statement extra) {
  for (uint32_t count = random_.below(extra ? 4 : 3); count > 0; --count) {
    if (extra && !random_.oneIn(4)) {
      extra();
    } else {
      setSomeVariable();
    }
  }
  if (random_.percent(markChance_)) {
    mark(builder_.integer(kI32, ++marks_));
  }
}

/// The test comes first, so that the branch itself leads straight to the head of its loop.
void Graph::burnFuel() {
  const Value left = builder_.add(fuel_->get(), builder_.integer(kI32, -1));
  fuel_->set(left);
  const Block further = builder_.createBlock();
  builder_.condBr(builder_.icmp(Predicate::Slt, left, builder_.integer(kI32, 0)), blocks_.back(),
                  further);
  builder_.setBlock(further);
}

/// One way leads to the next block, so that the graph has no part that nothing leads to. A switch
/// is on `selector`, which may be what the block has just replaced.
void Graph::leave(uint32_t index, Value selector) {
  const uint32_t first = random_.percent(shape_.backChance) ? 0 : index + 1;
  std::vector<Block> targets = {blocks_[index + 1]};
  bool goesBack = false;
  for (uint32_t count = random_.pick({0U, 1U, 1U, 1U, 2U, 3U, 3U}); count > 0; --count) {
    const uint32_t target = random_.between(first, blocks_.size() - 1);
    goesBack = goesBack || target <= index;
    targets.push_back(blocks_[target]);
  }
  if (goesBack && burnsFuel_) {
    burnFuel();
  }
  if (random_.oneIn(2)) {
    random_.shuffle(targets);
  }
  if (targets.size() == 1) {
    builder_.br(targets.front());
  } else if (targets.size() == 2) {
    builder_.condBr(flag(random_.below(3)), targets.front(), targets.back());
  } else {
    switchAmong(selector, targets);
  }
}

void Graph::switchAmong(Value selector, std::span<const Block> targets) {
  std::vector<int64_t> states(States::kCount);
  std::iota(states.begin(), states.end(), states_.first);
  random_.shuffle(states);
  std::vector<SwitchCase> cases;
  for (const Block target : targets.subspan(1)) {
    cases.push_back({builder_.integer(type(), states[cases.size()]), target});
  }
  builder_.switchOn(selector, targets.front(), cases);
}

/// A variable that is not wanted in the end may be deleted, which other rewrites then depend on.
void Graph::publishResults() {
  kernel_.scribe.observe(path_->get());
  for (const std::vector<Local> *variables : {&flags_, &numbers_}) {
    for (const Local &variable : *variables) {
      if (random_.oneIn(2)) {
        kernel_.scribe.observe(variable.get());
      }
    }
  }
  kernel_.operands.add(number());
}

} // namespace lockstep::generators
