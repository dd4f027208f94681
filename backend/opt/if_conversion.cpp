#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <array>

// A branch around a little arithmetic becomes selects, which cannot be mispredicted.
namespace lockstep::opt {
namespace {

/// Beyond these, computing both arms costs more than a predicted branch saves.
constexpr unsigned kMaxInstructionsInArm = 2;
constexpr unsigned kMaxSelects = 2;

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
      : unit_(unit), body_(unit.body), cfg_(unit.cfg()), replacements_(body_) {}

  /// The graph goes stale on the way, but each block that is left keeps as many predecessors.
  void run() {
    bool changed = false;
    for (const Block block : cfg_.reversePostOrder()) {
      while (body_.first(block) && convert(block)) {
        changed = true;
      }
    }
    if (changed) {
      replacements_.apply();
      unit_.removeEmptiedBlocks();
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
    const Side yes = sideOf(head, body_.targets(branch)[0]);
    const Side no = sideOf(head, body_.targets(branch)[1]);
    // Two predecessors exactly, so that no other conversion touches this join.
    if (yes.join != no.join || yes.source == no.source || cfg_.predecessors(yes.join).size() != 2 ||
        !hasFewPlainPhis(yes.join)) {
      return false;
    }
    hoist(yes.source, branch);
    hoist(no.source, branch);
    for (Value phi = body_.first(yes.join); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      const std::array operands{body_.operand(branch, 0), body_.incoming(phi, yes.source),
                                body_.incoming(phi, no.source)};
      const Value select = body_.create(Op::Select, {body_.type(phi)}, operands);
      body_.insertBefore(branch, select);
      body_.setOperand(phi, 0, select);
    }
    unit_.absorb(head, yes.join, replacements_);
    return true;
  }

  Side sideOf(Block head, Block target) const {
    if (cfg_.predecessors(target).size() == 1) {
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

  bool hasFewPlainPhis(Block join) const {
    unsigned count = 0;
    for (Value phi = body_.first(join); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      if (++count > kMaxSelects || !fitsRegister(body_.type(phi))) {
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

  Unit &unit_;
  ir::Body &body_;
  const ir::Cfg &cfg_;
  ir::Replacements replacements_;
};

} // namespace

void convertIfs(Unit &unit) {
  if (unit.hasBranches()) {
    IfConverter(unit).run();
  }
}

} // namespace lockstep::opt
