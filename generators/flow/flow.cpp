#include "generators/flow/flow.h"

#include "generators/kernel/kernel.h"

#include <array>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

// Jump threading, range propagation and the folds of phis act where the way into a block decides
// the way out. So the numbers here are few and small, and most of what is tested has just been set.
namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 6;
constexpr uint32_t kMostBlocks = 7;
constexpr uint32_t kMostFuel = 12;
constexpr uint32_t kStates = 4;
/// In percent, for each function: that a branch may lead back, and that a block marks the path.
constexpr std::array kBackChances = {0U, 30U, 60U, 90U};
constexpr std::array kMarkChances = {0U, 30U, 100U};

class Flow {
public:
  explicit Flow(CaseWriter &owner) : kernel_(owner) {}

  void write() && {
    if (!burnsFuel_) {
      kernel_.scribe.writer.doubtEnd();
    }
    declareVariables();
    blocks_.resize(random_.between(3, kMostBlocks));
    for (Block &block : blocks_) {
      block = builder_.createBlock();
    }
    builder_.br(blocks_.front());
    for (uint32_t index = 0; index + 1 < blocks_.size(); ++index) {
      builder_.setBlock(blocks_[index]);
      const Value stateOnEntry = number();
      writeStatements();
      leave(index, random_.oneIn(2) ? stateOnEntry : number());
    }
    builder_.setBlock(blocks_.back());
    writeStatements();
    publishResults();
    kernel_.scribe.finish();
  }

private:
  Value state() { return builder_.integer(type_, firstState_ + random_.below(kStates)); }

  void declareVariables() {
    const auto argument = [&] {
      return random_.oneIn(4)
                 ? kernel_.operands.variable(type_)
                 : kernel_.indexes.argument(type_, firstState_, firstState_ + kStates).value;
    };
    for (uint32_t count = random_.between(2, 3); count > 0; --count) {
      const bool isGiven = numbers_.empty() || random_.oneIn(2);
      numbers_.push_back(kernel_.declare(isGiven ? argument() : state()));
    }
    for (uint32_t count = random_.between(1, 3); count > 0; --count) {
      fixedFlags_.push_back(compare(argument(), state()));
      flags_.push_back(kernel_.declare(random_.pick(fixedFlags_)));
    }
    path_ = kernel_.declare(builder_.integer(kI32, 1));
    fuel_ = kernel_.declare(builder_.integer(kI32, random_.between(1, kMostFuel)));
  }

  Value compare(Value x, Value y) {
    const Predicate equality = random_.pick({Predicate::Eq, Predicate::Ne});
    const Predicate any = random_.pick(ir::integerPredicates());
    return builder_.icmp(random_.oneIn(2) ? equality : any, x, y);
  }

  Value number() { return random_.pick(numbers_).get(); }
  Value numberOrState() { return random_.oneIn(3) ? number() : state(); }

  Value flag(unsigned depth) {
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

  Value nextOf(const Local &variable) {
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
      return builder_.resize(condition, type_, random_.pick({Extension::Zero, Extension::Sign}));
    }
    case Computed:
      break;
    }
    return kernel_.formula(std::array{number()}, type_);
  }

  void writeStatements() {
    for (uint32_t count = random_.below(3); count > 0; --count) {
      if (random_.oneIn(3)) {
        const Value value = random_.oneIn(4) ? builder_.boolean(random_.oneIn(2)) : flag(2);
        random_.pick(flags_).set(value);
      } else if (random_.oneIn(8)) {
        kernel_.scribe.observe(random_.oneIn(2) ? number() : flag(1));
      } else {
        const Local variable = random_.pick(numbers_);
        variable.set(nextOf(variable));
      }
    }
    if (random_.percent(markChance_)) {
      const Value tripled = builder_.mul(path_->get(), builder_.integer(kI32, 3));
      path_->set(builder_.add(tripled, builder_.integer(kI32, ++marks_)));
    }
  }

  /// The test comes first, so that the branch itself leads straight to the head of its loop.
  void burnFuel() {
    const Value left = builder_.add(fuel_->get(), builder_.integer(kI32, -1));
    fuel_->set(left);
    const Block further = builder_.createBlock();
    builder_.condBr(builder_.icmp(Predicate::Slt, left, builder_.integer(kI32, 0)), blocks_.back(),
                    further);
    builder_.setBlock(further);
  }

  /// One way leads to the next block, so that the graph has no part that nothing leads to. A switch
  /// is on `selector`, which may be what the block has just replaced.
  void leave(uint32_t index, Value selector) {
    const uint32_t first = random_.percent(backChance_) ? 0 : index + 1;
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

  void switchAmong(Value selector, std::span<const Block> targets) {
    std::vector<int64_t> states(kStates);
    std::iota(states.begin(), states.end(), firstState_);
    random_.shuffle(states);
    std::vector<SwitchCase> cases;
    for (const Block target : targets.subspan(1)) {
      cases.push_back({builder_.integer(type_, states[cases.size()]), target});
    }
    builder_.switchOn(selector, targets.front(), cases);
  }

  /// A variable that is not wanted in the end may be deleted, which other rewrites then depend on.
  void publishResults() {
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

  Kernel kernel_;
  Builder &builder_ = kernel_.builder;
  Random &random_ = kernel_.random;
  const Type type_ = random_.pick({kI8, kI16, kI32, kI32, kI32, kI64});
  const int64_t firstState_ = random_.pick({0, 0, 0, 1, -1, -2});
  const uint32_t backChance_ = random_.pick(kBackChances);
  const uint32_t markChance_ = random_.pick(kMarkChances);
  /// Without fuel a block can be a loop by itself, and only the states decide when it ends.
  const bool burnsFuel_ = random_.oneIn(2);
  std::vector<Local> numbers_;
  std::vector<Local> flags_;
  /// Computed in the entry block.
  std::vector<Value> fixedFlags_;
  /// A hash of the blocks that were passed, and the jumps back that are left.
  std::optional<Local> path_;
  std::optional<Local> fuel_;
  uint32_t marks_ = 0;
  /// The last one returns.
  std::vector<Block> blocks_;
};

} // namespace

Candidate makeFlowCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    Flow(owner).write();
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
