#include "backend/builder/fold/fold.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <array>
#include <optional>

// A block that only tests a phi, as `a && b` and an inlined predicate leave one, is passed by: each
// way into it does the test itself, or knows the answer.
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
  if (body.op(test.phi) != Op::Phi || body.op(test.branch) != Op::CondBr ||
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
                           body.operand(condition, 0) == test.phi &&
                           body.isConstant(body.operand(condition, 1));
  return comparesPhi ? std::optional(test) : std::nullopt;
}

class Threader {
public:
  explicit Threader(Unit &unit) : unit_(unit), body_(unit.body) {}

  void run() {
    ScratchVector<Test> tests;
    for (const Block block : body_.layout()) {
      if (const std::optional<Test> test = testIn(body_, block); test && !startsLoop(block)) {
        tests.push_back(*test);
      }
    }
    if (tests.empty()) {
      return;
    }
    const ScratchVector<uint32_t> uses = countUses();
    std::erase_if(tests, [&](const Test &test) {
      return uses[test.phi.index] != 1 || (test.comparison && uses[test.comparison.index] != 1);
    });
    for (const Test &test : tests) {
      for (size_t way = body_.operands(test.phi).size(); way-- > 0;) {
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

  ScratchVector<uint32_t> countUses() const {
    ScratchVector<uint32_t> uses(body_.valueCount());
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        for (const Value operand : body_.operands(value)) {
          ++uses[operand.index];
        }
      }
    }
    return uses;
  }

  bool holdsFor(const Test &test, Value constant) const {
    if (!test.comparison) {
      return body_.bits(constant) != 0;
    }
    return builder::compareIntegers(body_.details(test.comparison).predicate,
                                    body_.type(constant).bits(), body_.bits(constant),
                                    body_.bits(body_.operand(test.comparison, 1)));
  }

  /// The phis of `target` take from `from` what they take from `block`.
  void addWayIn(Block target, Block block, Block from) {
    for (Value phi = body_.first(target); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      body_.addIncoming(phi, body_.incoming(phi, block), from);
    }
  }

  void passBy(const Test &test, Block from, Value tested) {
    const Block block = body_.blockOf(test.phi);
    const Value jump = body_.last(from);
    const std::array targets{body_.targets(test.branch)[0], body_.targets(test.branch)[1]};
    if (body_.isConstant(tested) && body_.op(jump) != Op::IndirectBr) {
      const Block target = targets[holdsFor(test, tested) ? 0 : 1];
      if (std::ranges::count(body_.targets(jump), target) != 0) {
        return;
      }
      for (size_t index = 0; index < body_.targets(jump).size(); ++index) {
        if (body_.targets(jump)[index] == block) {
          body_.setTarget(jump, index, target);
        }
      }
      addWayIn(target, block, from);
    } else if (body_.op(jump) == Op::Br && targets[0] != targets[1]) {
      if (test.comparison) {
        tested = unit_.addBefore(jump, Op::ICmp, kI1, {tested, body_.operand(test.comparison, 1)},
                                 Details(body_.details(test.comparison)));
      }
      unit_.turnInto(jump, Op::CondBr, {tested}, body_.details(test.branch));
      body_.setTargets(jump, targets);
      addWayIn(targets[0], block, from);
      addWayIn(targets[1], block, from);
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
