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
  explicit IfConverter(Unit &unit) : unit_(unit), body_(unit.body), cfg_(unit.cfg()) {}

  bool convert(Block head) {
    const Value branch = body_.terminator(head);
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
      body_.setOperand(phi, 1, select);
    }
    unit_.jumpStraightTo(branch, body_.targets(branch)[0]);
    return true;
  }

private:
  /// Where one side of the branch arrives, and from which block.
  struct Side {
    Block source;
    Block join;
  };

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

  void hoist(Block arm, Value branch) {
    while (arm != body_.blockOf(branch) && body_.first(arm) != body_.last(arm)) {
      const Value value = body_.first(arm);
      body_.remove(value);
      body_.insertBefore(branch, value);
    }
  }

  Unit &unit_;
  ir::Body &body_;
  const ir::Cfg &cfg_;
};

} // namespace

void convertIfs(Unit &unit) {
  if (!unit.hasBranches()) {
    return;
  }
  IfConverter converter(unit);
  bool changed = false;
  for (const Block block : unit.reversePostOrder()) {
    changed = converter.convert(block) || changed;
  }
  if (changed) {
    unit.forgetEdges();
    unit.removeUnreachableBlocks();
    unit.mergeStraightBlocks();
  }
}

} // namespace lockstep::opt
