#include "backend/ir/branch_weights.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <array>

// A branch around a little arithmetic becomes selects, which cannot be mispredicted.
namespace lockstep::opt {
namespace {

/// Beyond these, computing both arms costs more than a predicted branch saves.
constexpr unsigned kMaxInstructionsInArm = 3;
constexpr unsigned kMaxSelects = 2;
/// Each conversion searches the phis of the join, which would be quadratic for a large one.
constexpr uint32_t kMaxWaysIntoJoin = 8;

bool fitsRegister(Type type) {
  return type.isScalar() && !type.isFloat() && type.bits() <= kPointerBits;
}

bool isCheap(const ir::Body &body, Value value) {
  using enum Op;
  switch (body.op(value)) {
    // clang-format off
  case Add: case Sub: case Mul: case And: case Or: case Xor: case Shl: case LShr: case AShr:
  case ICmp: case Trunc: case ZExt: case SExt: case PtrAdd:
    return fitsRegister(body.type(value)) && fitsRegister(body.type(body.operand(value, 0)));
  // clang-format on
  default:
    return false;
  }
}

class IfConverter {
public:
  explicit IfConverter(Unit &unit)
      : unit_(unit), body_(unit.body), replacements_(body_), waysIn_(body_.blockCount()) {}

  void run() {
    const ir::Cfg &cfg = unit_.cfg();
    for (const Block block : body_.layout()) {
      waysIn_[block.index] = static_cast<uint32_t>(cfg.predecessors(block).size());
    }
    bool changed = false;
    for (const Block block : cfg.reversePostOrder()) {
      while (body_.first(block) && convert(block)) {
        changed = true;
      }
    }
    if (changed) {
      replacements_.apply();
      unit_.removeEmptiedBlocks();
      unit_.mayHaveNewCountedLoops = true;
    }
  }

private:
  /// Where one side of the branch arrives, and from which block.
  struct Side {
    Block source;
    Block join;
  };

  bool convert(Block head) {
    const Value branch = body_.last(head);
    if (body_.op(branch) != Op::CondBr) {
      return false;
    }
    // A branch that nearly always goes one way is predicted, and a select would lengthen that way.
    const uint32_t weights = body_.immediate(branch);
    if (ir::isSeldomTaken(weights, 0) || ir::isSeldomTaken(weights, 1)) {
      return false;
    }
    const Side yes = sideOf(head, body_.targets(branch)[0]);
    const Side no = sideOf(head, body_.targets(branch)[1]);
    const Block join = yes.join;
    if (join != no.join || yes.source == no.source || waysIn_[join.index] > kMaxWaysIntoJoin ||
        !needsFewSelects(join, yes.source, no.source)) {
      return false;
    }
    hoist(yes.source, branch);
    hoist(no.source, branch);
    for (Value phi = body_.first(join); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      choose(phi, branch, yes.source, no.source);
    }
    if (--waysIn_[join.index] == 1) {
      unit_.absorb(head, join, replacements_);
      return true;
    }
    body_.removeIncoming(join, no.source);
    body_.redirectIncoming(join, yes.source, head);
    body_.setTarget(branch, 0, join);
    body_.setTarget(branch, 1, join);
    unit_.jumpStraightTo(branch, join);
    return true;
  }

  Side sideOf(Block head, Block target) const {
    if (waysIn_[target.index] == 1) {
      Value value = body_.first(target);
      for (unsigned count = 0; count < kMaxInstructionsInArm && isCheap(body_, value); ++count) {
        value = body_.next(value);
      }
      if (body_.op(value) == Op::Br) {
        return {target, body_.targets(value).front()};
      }
    }
    return {head, target};
  }

  bool needsFewSelects(Block join, Block yes, Block no) const {
    unsigned count = 0;
    for (Value phi = body_.first(join); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      if (body_.incoming(phi, yes) != body_.incoming(phi, no) &&
          (++count > kMaxSelects || !fitsRegister(body_.type(phi)))) {
        return false;
      }
    }
    return true;
  }

  /// Leaves the arm empty.
  void hoist(Block arm, Value branch) {
    if (arm == body_.blockOf(branch)) {
      return;
    }
    body_.remove(body_.last(arm));
    for (const Value value : body_.instructions(arm)) {
      body_.remove(value);
      body_.insertBefore(branch, value);
    }
  }

  /// Makes the phi take the same from both sides.
  void choose(Value phi, Value branch, Block yes, Block no) {
    const std::array operands{body_.operand(branch, 0), body_.incoming(phi, yes),
                              body_.incoming(phi, no)};
    if (operands[1] == operands[2]) {
      return;
    }
    const Value select = body_.create(Op::Select, {body_.type(phi)}, operands);
    body_.insertBefore(branch, select);
    for (size_t index = 0; index < body_.targets(phi).size(); ++index) {
      if (body_.targets(phi)[index] == yes || body_.targets(phi)[index] == no) {
        body_.setOperand(phi, index, select);
      }
    }
  }

  Unit &unit_;
  ir::Body &body_;
  ir::Replacements replacements_;
  /// By block: how many predecessors it has now, whereas the graph goes stale.
  ScratchVector<uint32_t> waysIn_;
};

} // namespace

void convertIfs(Unit &unit) {
  if (unit.hasBranches()) {
    IfConverter(unit).run();
  }
}

} // namespace lockstep::opt
