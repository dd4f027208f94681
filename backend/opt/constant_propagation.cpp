#include "backend/builder/fold/fold.h"
#include "backend/ir/replacements.h"
#include "backend/opt/branch_target.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <numeric>
#include <utility>

// Sparse conditional constant propagation, after Wegman and Zadeck. It assumes that a value is
// constant and a block is dead until shown otherwise, so it sees through loops where folding
// cannot.
namespace lockstep::opt {
namespace {

class Propagator {
public:
  explicit Propagator(Unit &unit)
      : unit_(unit), body_(unit.body), known_(body_.valueCount()), blocks_(body_.blockCount()) {}

  void run() {
    findUses();
    reach(body_.entry());
    while (!changedValues_.empty() || !newBlocks_.empty()) {
      if (changedValues_.empty()) {
        visitNewBlock();
      } else {
        visitUsesOfChangedValue();
      }
    }
    rewrite();
  }

private:
  struct Use {
    Value user;
    uint32_t operand = 0;
  };
  struct BlockState {
    bool reached = false;
    /// The one successor that it is known to go to, until it may go to all.
    Block goesTo;
    bool goesAnywhere = false;
  };

  template <typename Visit> void forEachUse(Visit visit) const {
    for (const Block block : body_.layout()) {
      for (const Value user : body_.instructions(block)) {
        const std::span<const Value> operands = body_.operands(user);
        for (uint32_t index = 0; index < operands.size(); ++index) {
          visit(operands[index], Use{user, index});
        }
      }
    }
  }

  void findUses() {
    firstUse_.assign(body_.valueCount() + 2, 0);
    forEachUse([&](Value used, Use) { ++firstUse_[used.index + 2]; });
    std::partial_sum(firstUse_.begin(), firstUse_.end(), firstUse_.begin());
    uses_.resize(firstUse_.back());
    forEachUse([&](Value used, Use use) { uses_[firstUse_[used.index + 1]++] = use; });
  }

  /// No value while nothing is known; then a constant; and the value itself once it may vary.
  Value known(Value value) const {
    return body_.isLeaf(body_.definition(value)) ? value : known_[value.index];
  }

  void merge(Value value, Value seen) {
    Value &state = known_[value.index];
    if (!seen || state == seen || state == value) {
      return;
    }
    state = !state && body_.isConstant(seen) ? seen : value;
    changedValues_.push_back(value);
  }

  bool isTaken(Block from, Block to) const {
    return blocks_[from.index].goesAnywhere || blocks_[from.index].goesTo == to;
  }

  void reach(Block block) {
    if (!std::exchange(blocks_[block.index].reached, true)) {
      newBlocks_.push_back(block);
    }
  }

  void visitNewBlock() {
    const Block block = newBlocks_.back();
    newBlocks_.pop_back();
    for (const Value value : ir::Body::Range{&body_, body_.firstNonPhi(block)}) {
      evaluate(value);
    }
  }

  void visitUsesOfChangedValue() {
    const Value value = changedValues_.back();
    changedValues_.pop_back();
    for (uint32_t index = firstUse_[value.index]; index < firstUse_[value.index + 1]; ++index) {
      const auto [user, operand] = uses_[index];
      const Block block = body_.blockOf(user);
      if (body_.op(user) != Op::Phi && blocks_[block.index].reached) {
        evaluate(user);
      } else if (body_.op(user) == Op::Phi && isTaken(body_.targets(user)[operand], block)) {
        merge(user, known(value));
      }
    }
  }

  void evaluate(Value value) {
    if (known_[value.index] == value && !body_.second(value)) {
      return;
    }
    if (ir::info(body_.op(value)).has(ir::kTerminator)) {
      evaluateBranch(value);
      return;
    }
    const ValuePair results = evaluateResults(value);
    merge(value, results.first);
    if (const Value second = body_.second(value)) {
      merge(second, results.second);
    }
  }

  ValuePair evaluateResults(Value value) {
    const ValuePair varying{value, body_.second(value)};
    if (!ir::info(body_.op(value)).isComputation()) {
      return varying;
    }
    builder::Expression expression(body_.op(value), body_.operands(value), body_.details(value));
    for (Value &operand : std::span(expression.operands).first(expression.count)) {
      operand = known(operand);
      if (!operand || !body_.isConstant(operand)) {
        return operand ? varying : ValuePair{};
      }
    }
    return builder::foldConstants(body_, expression, body_.resultTypes(value)).value_or(varying);
  }

  void evaluateBranch(Value terminator) {
    const Block block = body_.blockOf(terminator);
    BlockState &state = blocks_[block.index];
    if (state.goesAnywhere || body_.targets(terminator).empty()) {
      return;
    }
    if (body_.op(terminator) != Op::Br) {
      const Value decider = known(body_.operand(terminator, 0));
      if (!decider) {
        return;
      }
      state.goesTo = takenTarget(body_, terminator, decider);
    }
    state.goesAnywhere = !state.goesTo;
    for (const Block target : body_.targets(terminator)) {
      if (isTaken(block, target)) {
        takeEdge(block, target);
      }
    }
  }

  void takeEdge(Block from, Block to) {
    reach(to);
    for (Value phi = body_.first(to); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      if (known_[phi.index] != phi) {
        merge(phi, known(body_.incoming(phi, from)));
      }
    }
  }

  bool isConstant(Value value) const { return known_[value.index] && known_[value.index] != value; }

  void rewrite() {
    ir::Replacements replacements(body_);
    bool edgesChanged = false;
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        const Value second = body_.second(value);
        if (isConstant(value) && (!second || isConstant(second))) {
          replacements.replace(value, known_[value.index]);
        }
        if (second && isConstant(second)) {
          replacements.replace(second, known_[second.index]);
        }
      }
      if (const Block target = blocks_[block.index].goesTo) {
        unit_.jumpStraightTo(body_.terminator(block), target);
        edgesChanged = true;
      }
    }
    unit_.mayHaveDeadCode = unit_.mayHaveDeadCode || !replacements.empty();
    replacements.apply();
    if (edgesChanged) {
      unit_.forgetEdges();
      unit_.removeUnreachableBlocks();
    }
  }

  Unit &unit_;
  ir::Body &body_;
  ScratchVector<Value> known_;
  ScratchVector<BlockState> blocks_;
  ScratchVector<uint32_t> firstUse_;
  ScratchVector<Use> uses_;
  ScratchVector<Value> changedValues_;
  ScratchVector<Block> newBlocks_;
};

/// Whether the value, or one that reaches it through a few phis, is computed.
bool takesComputed(const ir::Body &body, Value value, unsigned phis) {
  constexpr size_t kWidestPhi = 8;
  if (body.op(value) != Op::Phi) {
    return !body.isLeaf(body.definition(value));
  }
  return phis != 0 && (body.operands(value).size() > kWidestPhi ||
                       std::ranges::any_of(body.operands(value), [&](Value operand) {
                         return takesComputed(body, operand, phis - 1);
                       }));
}

/// A counter or a total starts as a constant, but is not worth the search: it stays one only in a
/// loop that does nothing.
bool mayBeConstant(const ir::Body &body, Value phi) {
  const auto isConstant = [&](Value operand) { return body.isConstant(operand); };
  return std::ranges::any_of(body.operands(phi), isConstant) && !takesComputed(body, phi, 3);
}

/// Constants that the builder has not folded start at a phi, or where a slot was.
bool mayFindSomething(const ir::Body &body) {
  const auto isConstant = [&](Value operand) { return body.isConstant(operand); };
  for (const Block block : body.layout()) {
    for (const Value value : body.instructions(block)) {
      const std::span<const Value> operands = body.operands(value);
      const bool found = body.op(value) == Op::Phi ? mayBeConstant(body, value)
                                                   : ir::info(body.op(value)).isComputation() &&
                                                         std::ranges::all_of(operands, isConstant);
      if (found) {
        return true;
      }
    }
  }
  return false;
}

} // namespace

void propagateConstants(Unit &unit) {
  // Within one block, value numbering finds the same.
  if (unit.hasBranches() && mayFindSomething(unit.body)) {
    Propagator(unit).run();
  }
}

} // namespace lockstep::opt
