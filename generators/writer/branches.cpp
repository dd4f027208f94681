#include "generators/writer/branches.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxSwitchCases = 12;

/// The arms that leave one branch and meet again.
class Fork {
public:
  Fork(Scribe &scribe, Value decider)
      : scribe_(scribe), outer_(scribe.writer.active()),
        certain_(scribe.writer.isCertain(decider)) {
    for (uint32_t count = scribe.random.between(1, 2); count > 0; --count) {
      types_.push_back(scribe.operands.anyType());
    }
  }

  /// The branch's own block goes straight to the join for these anchors. Call it before branching.
  void addShortcut(AnchorSet anchors) { leave(anchors); }

  void addArm(Block block, AnchorSet anchors, BodyWriter body) {
    scribe_.builder.setBlock(block);
    scribe_.writer.setActive(certain_ && anchors.any() ? anchors : outer_);
    const size_t scope = scribe_.openScope();
    body();
    leave(anchors);
    const std::vector<Value> &passed = edges_.back().values;
    // What goes into a phi has a use, though the phi does not exist yet.
    for (const Value value : passed) {
      scribe_.writer.markUsed(value);
    }
    scribe_.closeScope(scope);
    arms_.push_back(scribe_.builder.currentBlock());
  }

  void meet(Block join) {
    for (const Block arm : arms_) {
      scribe_.builder.setBlock(arm);
      scribe_.builder.br(join);
    }
    scribe_.builder.setBlock(join);
    scribe_.writer.setActive(outer_);
    for (size_t index = 0; index < types_.size(); ++index) {
      const Value phi = scribe_.builder.phi(types_[index]);
      scribe_.writer.equate(phi, edges_.front().values[index]);
      for (const Edge &edge : edges_) {
        scribe_.writer.addIncoming(phi, edge.values[index], edge.from);
        scribe_.writer.equate(phi, edge.values[index], edge.anchors);
      }
      if (!certain_) {
        scribe_.writer.doubt(phi);
      }
      scribe_.operands.add(phi);
    }
  }

private:
  struct Edge {
    Block from;
    AnchorSet anchors;
    std::vector<Value> values;
  };

  void leave(AnchorSet anchors) {
    Edge edge{.anchors = anchors};
    for (const Type type : types_) {
      edge.values.push_back(scribe_.operands.any(type));
    }
    edge.from = scribe_.builder.currentBlock();
    edges_.push_back(std::move(edge));
  }

  Scribe &scribe_;
  AnchorSet outer_;
  bool certain_;
  std::vector<Type> types_;
  std::vector<Edge> edges_;
  std::vector<Block> arms_;
};

} // namespace

void writeIf(Scribe &scribe, Value condition, BodyWriter body) {
  Builder &builder = scribe.builder;
  Fork fork(scribe, condition);
  const Bits sense = scribe.random.below(2);
  const AnchorSet entering = scribe.writer.where(condition, sense);
  const AnchorSet others = scribe.writer.active() & ~entering;
  const bool hasElse = scribe.random.oneIn(2);
  const Block first = builder.createBlock();
  const Block second = builder.createBlock();
  if (!hasElse) {
    fork.addShortcut(others);
  }
  builder.condBr(condition, sense != 0 ? first : second, sense != 0 ? second : first);
  fork.addArm(first, entering, body);
  if (hasElse) {
    fork.addArm(second, others, body);
  }
  fork.meet(hasElse ? builder.createBlock() : second);
}

std::vector<Value> drawCaseValues(Scribe &scribe, Value selector, unsigned count) {
  Random &random = scribe.random;
  const Type type = scribe.writer.typeOf(selector);
  const bool dense = !random.oneIn(3);
  const Bits stride = random.pick({1U, 1U, 1U, 2U, 8U});
  const Bits hit = scribe.writer.anySample(selector).front();
  const Bits related = scribe.operands.constants().draw(random, type);
  Bits next = random.pick({Bits{0}, hit - 1, related - count / 2});
  std::vector<Value> values;
  for (unsigned index = 0; index < count; ++index) {
    const Bits bits = dense ? next : scribe.operands.constants().draw(random, type);
    next += stride * (random.oneIn(4) ? 2 : 1);
    const Value value = scribe.builder.constant(type, bits);
    if (std::ranges::find(values, value) == values.end()) {
      values.push_back(value);
    }
  }
  return values;
}

void writeSwitch(Scribe &scribe, Value selector, BodyWriter body) {
  Random &random = scribe.random;
  Fork fork(scribe, selector);
  std::vector<Block> arms(random.between(2, 4 + 1));
  for (Block &arm : arms) {
    arm = scribe.builder.createBlock();
  }
  // The first arm is the default.
  std::vector<AnchorSet> entering(arms.size());
  entering.front() = scribe.writer.active();
  std::vector<SwitchCase> cases;
  const unsigned count = random.between(static_cast<uint32_t>(arms.size()), kMaxSwitchCases);
  for (const Value value : drawCaseValues(scribe, selector, count)) {
    const size_t arm =
        cases.size() + 1 < arms.size() ? cases.size() + 1 : random.below(arms.size());
    const AnchorSet matching = scribe.writer.where(selector, scribe.writer.body().bits(value));
    entering.front() &= ~matching;
    entering[arm] |= matching;
    cases.push_back({value, arms[arm]});
  }
  scribe.builder.switchOn(selector, arms.front(), cases);
  for (size_t arm = 0; arm < arms.size(); ++arm) {
    fork.addArm(arms[arm], entering[arm], body);
  }
  fork.meet(scribe.builder.createBlock());
}

} // namespace lockstep::generators
