#include "backend/builder/fold/fold.h"
#include "backend/opt/branch_target.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <array>
#include <optional>

// A block that only tests a phi is passed by: each way into it does the test itself, or knows the
// answer. `a && b` leaves such a block, and so do an inlined predicate and a jump out of a scope.
namespace lockstep::opt {
namespace {

/// Each way in searches the phis of the targets, which would be quadratic for many.
constexpr size_t kMostWaysIntoTest = 8;

/// All the instructions of such a block. The comparison, with a constant, may be missing.
struct Test {
  Value phi;
  Value comparison;
  Value branch;
};

std::optional<Test> testIn(const ir::Body &body, Block block) {
  Test test{.phi = body.first(block), .branch = body.last(block)};
  const bool decides = body.op(test.branch) == Op::CondBr || body.op(test.branch) == Op::Switch;
  if (body.op(test.phi) != Op::Phi || !decides ||
      body.targets(test.branch).size() > kMostWaysIntoTest ||
      body.operands(test.phi).size() > kMostWaysIntoTest) {
    return std::nullopt;
  }
  const Value condition = body.operand(test.branch, 0);
  if (body.previous(test.branch) != condition) {
    return std::nullopt;
  }
  if (condition == test.phi) {
    return test;
  }
  test.comparison = condition;
  const bool comparesPhi = body.next(test.phi) == condition && body.op(condition) == Op::ICmp &&
                           body.op(test.branch) == Op::CondBr &&
                           body.operand(condition, 0) == test.phi &&
                           body.isConstant(body.operand(condition, 1));
  return comparesPhi ? std::optional(test) : std::nullopt;
}

class Threader {
public:
  explicit Threader(Unit &unit) : unit_(unit), body_(unit.body) {}

  void run() {
    ScratchVector<Test> tests;
    // In this order, as passing by one may tell the next more.
    for (const Block block : unit_.reversePostOrder()) {
      if (const std::optional<Test> test = testIn(body_, block); test && !startsLoop(block)) {
        tests.push_back(*test);
      }
    }
    if (tests.empty()) {
      return;
    }
    const ScratchVector<uint32_t> uses = unit_.countUses();
    std::erase_if(tests, [&](const Test &test) {
      return uses[test.phi.index] != 1 + usesByLaterPhis(test) ||
             (test.comparison && uses[test.comparison.index] != 1);
    });
    for (const Test &test : tests) {
      for (size_t way = std::min(body_.operands(test.phi).size(), kMostWaysIntoTest); way-- > 0;) {
        passBy(test, body_.targets(test.phi)[way], body_.operand(test.phi, way));
      }
    }
    if (!tests.empty()) {
      unit_.forgetEdges();
      unit_.removeUnreachableBlocks();
    }
  }

private:
  /// Passing by its header would give a loop a second entry.
  bool startsLoop(Block block) {
    const ir::Cfg &cfg = unit_.cfg();
    return std::ranges::any_of(cfg.predecessors(block),
                               [&](Block from) { return cfg.rank(from) >= cfg.rank(block); });
  }

  /// Those can take what the phi takes instead.
  uint32_t usesByLaterPhis(const Test &test) const {
    uint32_t count = 0;
    const std::span<const Block> targets = body_.targets(test.branch);
    for (size_t index = 0; index < targets.size(); ++index) {
      const Block target = targets[index];
      if (std::ranges::count(targets.first(index), target) != 0) {
        continue;
      }
      for (Value phi = body_.first(target); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
        count += body_.incoming(phi, body_.blockOf(test.phi)) == test.phi ? 1 : 0;
      }
    }
    return count;
  }

  Block targetFor(const Test &test, Value constant) const {
    if (!test.comparison) {
      return takenTarget(body_, test.branch, constant);
    }
    const bool holds = builder::compareIntegers(body_.details(test.comparison).predicate,
                                                body_.type(constant).bits(), body_.bits(constant),
                                                body_.bits(body_.operand(test.comparison, 1)));
    return body_.targets(test.branch)[holds ? 0 : 1];
  }

  void passBy(const Test &test, Block from, Value tested) {
    const Block block = body_.blockOf(test.phi);
    const Value jump = body_.last(from);
    const std::array targets{body_.targets(test.branch).front(), body_.targets(test.branch).back()};
    if (body_.isConstant(tested) && body_.op(jump) != Op::IndirectBr) {
      const Block target = targetFor(test, tested);
      if (std::ranges::count(body_.targets(jump), target) != 0) {
        return;
      }
      unit_.retarget(jump, block, target);
      unit_.addWayIn(target, block, from);
    } else if (body_.op(jump) == Op::Br && body_.op(test.branch) == Op::CondBr &&
               targets[0] != targets[1]) {
      if (test.comparison) {
        tested = unit_.addBefore(jump, Op::ICmp, kI1, {tested, body_.operand(test.comparison, 1)},
                                 Details(body_.details(test.comparison)));
      }
      unit_.turnInto(jump, Op::CondBr, {tested}, body_.details(test.branch));
      body_.setTargets(jump, targets);
      unit_.addWayIn(targets[0], block, from);
      unit_.addWayIn(targets[1], block, from);
    } else {
      return;
    }
    body_.removeIncoming(block, from);
  }

  Unit &unit_;
  ir::Body &body_;
};

} // namespace

void threadJumps(Unit &unit) {
  if (unit.hasBranches()) {
    Threader(unit).run();
  }
}

} // namespace lockstep::opt
