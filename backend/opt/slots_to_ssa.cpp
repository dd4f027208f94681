#include "backend/builder/variables.h"
#include "backend/ir/bits.h"
#include "backend/ir/replacements.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <utility>

// A slot that is only loaded and stored, at constant offsets and as one type at each, becomes a
// variable for each of those fields.
namespace lockstep::opt {
namespace {

/// Each access searches those of its slot.
constexpr unsigned kMostFields = 16;
constexpr uint32_t kNoField = Value::kNone;

class SlotPromoter {
public:
  explicit SlotPromoter(Unit &unit)
      : unit_(unit), body_(unit.body), pointers_(body_.valueCount()), variables_(body_),
        replacements_(body_) {
    uses_.reserve(body_.instructionCount());
  }

  void run() {
    for (const Block block : unit_.reversePostOrder()) {
      for (const Value value : body_.instructions(block)) {
        noteUses(value);
      }
    }
    // A phi may use a pointer that comes later.
    for (const Value phi : pointerPhis_) {
      std::ranges::for_each(body_.operands(phi), [&](Value operand) { escape(operand); });
    }
    for (const auto &[value, slot, field] : uses_) {
      if (!pointers_[slot.index].escapes) {
        rewrite(value, field);
      }
    }
    replacements_.apply();
    if (unit_.hasBranches()) {
      variables_.resolve(unit_.cfg());
    }
    unit_.mayHaveDeadCode = true;
  }

private:
  /// For a value that points into a slot. The rest is filled in only for the slot itself.
  struct Pointer {
    Value slot;
    uint32_t offset = 0;
    uint32_t firstField = kNoField;
    bool escapes = false;
  };

  struct Field {
    uint32_t offset;
    Type type;
    uint32_t next;
    Variable variable;
    bool isStoredAfterEntry = false;
  };

  /// An instruction that goes if its slot does.
  struct Use {
    Value value;
    Value slot;
    uint32_t field = kNoField;
  };

  void escape(Value pointer) {
    if (const Value slot = pointers_[pointer.index].slot) {
      pointers_[slot.index].escapes = true;
    }
  }

  void noteUses(Value user) {
    const std::span<const Value> operands = body_.operands(user);
    switch (body_.op(user)) {
    case Op::Slot:
      pointers_[user.index].slot = user;
      return uses_.push_back({user, user});
    case Op::Load:
      return noteAccess(user, operands[0], body_.type(user));
    case Op::Store:
      escape(operands[0]);
      return noteAccess(user, operands[1], body_.type(operands[0]));
    case Op::LifetimeStart:
    case Op::LifetimeEnd:
      return uses_.push_back({user, operands[0]});
    case Op::PtrAdd:
      return noteOffset(user);
    case Op::Phi:
      return body_.type(user) == kPtr ? pointerPhis_.push_back(user) : void();
    default:
      std::ranges::for_each(operands, [&](Value operand) { escape(operand); });
    }
  }

  void noteOffset(Value sum) {
    const Pointer &base = pointers_[body_.operand(sum, 0).index];
    const Value index = body_.operand(sum, 1);
    if (!base.slot || !body_.isConstant(index)) {
      return escape(body_.operand(sum, 0));
    }
    const ir::SignedBits offset =
        ir::asSigned(body_.bits(index), body_.type(index).bits()) * body_.immediate(sum) +
        base.offset;
    if (offset < 0 || offset > body_.immediate(base.slot)) {
      return escape(base.slot);
    }
    pointers_[sum.index] = {base.slot, static_cast<uint32_t>(offset)};
    uses_.push_back({sum, base.slot});
  }

  void noteAccess(Value access, Value pointer, Type type) {
    const Value slot = pointers_[pointer.index].slot;
    if (!slot || pointers_[slot.index].escapes) {
      return;
    }
    const uint32_t field = fieldAt(slot, pointers_[pointer.index].offset, type);
    if (field == kNoField || body_.details(access).has(kVolatile)) {
      return escape(slot);
    }
    fields_[field].isStoredAfterEntry |=
        body_.op(access) == Op::Store && body_.blockOf(access) != body_.entry();
    uses_.push_back({access, slot, field});
  }

  /// None if it overlaps another.
  uint32_t fieldAt(Value slot, uint32_t offset, Type type) {
    uint32_t &first = pointers_[slot.index].firstField;
    unsigned count = 0;
    for (uint32_t index = first; index != kNoField; index = fields_[index].next) {
      const Field &field = fields_[index];
      if (field.offset == offset && field.type == type) {
        return index;
      }
      const bool overlaps = offset < field.offset + field.type.storeSize() &&
                            field.offset < offset + type.storeSize();
      if (overlaps || ++count == kMostFields) {
        return kNoField;
      }
    }
    fields_.push_back({offset, type, first});
    return first = static_cast<uint32_t>(fields_.size() - 1);
  }

  void rewrite(Value value, uint32_t index) {
    if (index == kNoField) {
      return body_.remove(value);
    }
    Field &field = fields_[index];
    if (!field.variable) {
      field.variable = variables_.create(field.type);
    }
    const Block block = body_.blockOf(value);
    if (body_.op(value) == Op::Load) {
      // Such as a parameter, which needs no phis.
      const bool isFromEntry = !field.isStoredAfterEntry || block == body_.entry();
      return replacements_.replace(value, isFromEntry
                                              ? variables_.get(field.variable, body_.entry())
                                              : variables_.get(field.variable, block, unit_.cfg()));
    }
    variables_.set(field.variable, block, replacements_.current(body_.operand(value, 0)));
    body_.remove(value);
  }

  Unit &unit_;
  ir::Body &body_;
  /// By value.
  ScratchVector<Pointer> pointers_;
  ScratchVector<Field> fields_;
  /// In an order in which definitions come first.
  ScratchVector<Use> uses_;
  ScratchVector<Value> pointerPhis_;
  builder::Variables variables_;
  ir::Replacements replacements_;
};

bool hasSlots(const ir::Body &body) {
  for (const Value value : body.instructions(body.entry())) {
    if (body.op(value) == Op::Slot) {
      return true;
    }
  }
  return false;
}

} // namespace

void promoteSlots(Unit &unit) {
  if (std::exchange(unit.mayHaveNewFields, false) && unit.mayHave({Op::Slot}) &&
      hasSlots(unit.body)) {
    SlotPromoter(unit).run();
  }
}

} // namespace lockstep::opt
