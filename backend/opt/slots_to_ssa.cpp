#include "backend/builder/variables.h"
#include "backend/ir/replacements.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

// A slot that is only ever loaded and stored as one type becomes a variable.
namespace lockstep::opt {
namespace {

class SlotPromoter {
public:
  explicit SlotPromoter(Unit &unit)
      : unit_(unit), body_(unit.body), slots_(body_.valueCount()), variables_(body_),
        replacements_(body_) {}

  void run() {
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        noteUses(value);
      }
    }
    for (const Block block : unit_.reversePostOrder()) {
      for (const Value value : body_.instructions(block)) {
        rewrite(value, block);
      }
    }
    replacements_.apply();
    if (unit_.hasBranches()) {
      variables_.resolve(unit_.cfg());
    }
    unit_.mayHaveDeadCode = true;
  }

private:
  struct Slot {
    Type type;
    bool escapes = false;
    Variable variable;
  };

  /// The position of the address among the operands of an access; otherwise past them all.
  size_t addressIndex(Value value) const {
    switch (body_.op(value)) {
    case Op::Load:
    case Op::LifetimeStart:
    case Op::LifetimeEnd:
      return 0;
    case Op::Store:
      return 1;
    default:
      return body_.operands(value).size();
    }
  }

  void noteUses(Value user) {
    for (size_t index = 0; index < body_.operands(user).size(); ++index) {
      const Value operand = body_.operand(user, index);
      if (body_.op(operand) != Op::Slot) {
        continue;
      }
      Slot &slot = slots_[operand.index];
      if (index != addressIndex(user) || body_.details(user).has(kVolatile)) {
        slot.escapes = true;
        continue;
      }
      const Type accessed = body_.type(index == 0 ? user : body_.operand(user, 0));
      if (accessed.isValue()) {
        slot.escapes = slot.escapes || (slot.type.isValue() && slot.type != accessed);
        slot.type = accessed;
      }
    }
  }

  void rewrite(Value value, Block block) {
    const size_t index = addressIndex(value);
    if (index == body_.operands(value).size()) {
      return;
    }
    const Value address = body_.operand(value, index);
    if (body_.op(address) != Op::Slot || slots_[address.index].escapes) {
      return;
    }
    Slot &slot = slots_[address.index];
    if (!slot.variable) {
      slot.variable = variables_.create(slot.type);
    }
    if (body_.op(value) == Op::Load) {
      replacements_.replace(value, variables_.get(slot.variable, block));
      return;
    }
    if (body_.op(value) == Op::Store) {
      variables_.set(slot.variable, block, replacements_.current(body_.operand(value, 0)));
    }
    body_.remove(value);
  }

  Unit &unit_;
  ir::Body &body_;
  /// Indexed by value.
  ScratchVector<Slot> slots_;
  builder::Variables variables_;
  ir::Replacements replacements_;
};

} // namespace

void promoteSlots(Unit &unit) {
  if (unit.mayHave({Op::Slot})) {
    SlotPromoter(unit).run();
  }
}

} // namespace lockstep::opt
