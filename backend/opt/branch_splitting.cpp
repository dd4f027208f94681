#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <array>
#include <optional>

// A branch on `a && b` or `a || b` of comparisons becomes two branches. Each then takes its
// comparison's flags, and neither answer has to be put in a register.
namespace lockstep::opt {
namespace {

struct Junction {
  Value first;
  Value second;
  /// Which target of the branch the first operand alone can decide for.
  size_t decided = 0;
};

class Splitter {
public:
  explicit Splitter(Unit &unit) : unit_(unit), body_(unit.body) {}

  void run() {
    ScratchVector<Value> branches;
    for (const Block block : body_.layout()) {
      if (junctionIn(body_.last(block))) {
        branches.push_back(body_.last(block));
      }
    }
    if (branches.empty()) {
      return;
    }
    uses_ = unit_.countUses();
    while (!branches.empty()) {
      const Value branch = branches.back();
      branches.pop_back();
      const std::optional<Junction> junction = junctionIn(branch);
      if (junction && isOnlyFor(body_.operand(branch, 0), branch) &&
          isOnlyFor(junction->first, branch) && isOnlyFor(junction->second, branch)) {
        branches.insert(branches.end(), {split(branch, *junction), branch});
      }
    }
    unit_.forgetEdges();
  }

private:
  bool isTest(Value value) const {
    const Op op = body_.op(value);
    return op == Op::ICmp || op == Op::FCmp || op == Op::And || op == Op::Or || op == Op::Select;
  }

  std::optional<Junction> junctionOf(Value condition) const {
    const std::span<const Value> operands = body_.operands(condition);
    const auto is = [&](size_t index, Bits truth) {
      return body_.isConstant(operands[index]) && body_.bits(operands[index]) == truth;
    };
    switch (body_.op(condition)) {
    case Op::Or:
      return Junction{operands[0], operands[1], 0};
    case Op::And:
      return Junction{operands[0], operands[1], 1};
    case Op::Select:
      if (is(1, 1)) {
        return Junction{operands[0], operands[2], 0};
      }
      return is(2, 0) ? std::optional(Junction{operands[0], operands[1], 1}) : std::nullopt;
    default:
      return std::nullopt;
    }
  }

  std::optional<Junction> junctionIn(Value branch) const {
    // Each split searches the phis of the targets, which would be quadratic for many ways in.
    constexpr size_t kMostWaysIn = 8;
    const auto isCrowded = [&](Block target) {
      return body_.op(body_.first(target)) == Op::Phi &&
             body_.operands(body_.first(target)).size() > kMostWaysIn;
    };
    if (body_.op(branch) != Op::CondBr) {
      return std::nullopt;
    }
    const std::optional<Junction> junction = junctionOf(body_.operand(branch, 0));
    const std::span<const Block> targets = body_.targets(branch);
    const bool splits = junction && isTest(junction->first) && isTest(junction->second) &&
                        targets[0] != targets[1] && !isCrowded(targets[0]) &&
                        !isCrowded(targets[1]);
    return splits ? junction : std::nullopt;
  }

  bool isOnlyFor(Value value, Value branch) const {
    return uses_[value.index] == 1 && body_.blockOf(value) == body_.blockOf(branch);
  }

  /// The branch moves to a new block with the second operand. Gives the one that takes its place.
  Value split(Value branch, const Junction &junction) {
    const Block head = body_.blockOf(branch);
    const Block decided = body_.targets(branch)[junction.decided];
    body_.remove(body_.operand(branch, 0));
    body_.remove(junction.second);
    body_.insertBefore(branch, junction.second);
    body_.setOperand(branch, 0, junction.second);
    const Block rest = body_.splitBefore(junction.second);
    unit_.addWayIn(decided, rest, head);
    std::array targets{rest, rest};
    targets[junction.decided] = decided;
    const Value first = body_.create(Op::CondBr, {}, std::array{junction.first},
                                     Details(body_.details(branch)), targets);
    body_.append(head, first);
    return first;
  }

  Unit &unit_;
  ir::Body &body_;
  ScratchVector<uint32_t> uses_;
};

} // namespace

void splitBranches(Unit &unit) {
  if (unit.hasBranches() && unit.mayHave({Op::And, Op::Or, Op::Select})) {
    Splitter(unit).run();
  }
}

} // namespace lockstep::opt
