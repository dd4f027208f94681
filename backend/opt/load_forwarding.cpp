#include "backend/ir/replacements.h"
#include "backend/opt/location.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <array>
#include <limits>

// A load takes the value that was last stored to, or loaded from, the same place as the same type.
// What is known passes from a block to those that only it leads to. Every other effect forgets it
// all: a call may write anywhere, and an atomic may show another thread's writes.
namespace lockstep::opt {
namespace {

constexpr uint32_t kNothing = std::numeric_limits<uint32_t>::max();

/// The few most recent accesses. More would only hold values in registers for longer.
class KnownMemory {
public:
  Value find(const Location &location) const {
    const auto *found =
        std::ranges::find(entries_.begin(), entries_.begin() + count_, location, &Entry::location);
    return found == entries_.begin() + count_ ? Value{} : found->value;
  }

  void add(const Location &location, Value value) {
    if (count_ == entries_.size()) {
      std::shift_left(entries_.begin(), entries_.end(), 1);
      --count_;
    }
    entries_[count_++] = {location, value};
  }

  void forget(const Location &written) {
    const auto overlaps = [&](const Entry &entry) { return mayOverlap(entry.location, written); };
    count_ =
        std::remove_if(entries_.begin(), entries_.begin() + count_, overlaps) - entries_.begin();
  }

  void forgetAll() { count_ = 0; }
  bool empty() const { return count_ == 0; }

private:
  struct Entry {
    Location location;
    Value value;
  };

  std::array<Entry, 8> entries_;
  size_t count_ = 0;
};

void forwardWithin(Unit &unit, Block block, KnownMemory &memory, ir::Replacements &replacements) {
  ir::Body &body = unit.body;
  for (const Value value : body.instructions(block)) {
    const ir::OpInfo &op = ir::info(body.op(value));
    if (op.op == Op::PtrAdd) {
      replacements.update(value);
    }
    if (!op.has(ir::kReads | ir::kEffect)) {
      continue;
    }
    replacements.update(value);
    const std::optional<Location> location = plainAccess(unit.module, body, value);
    if (!location) {
      if (body.hasEffect(value)) {
        memory.forgetAll();
      }
    } else if (op.op == Op::Store) {
      memory.forget(*location);
      memory.add(*location, body.operand(value, 0));
    } else if (const Value known = memory.find(*location)) {
      replacements.replace(value, known);
    } else {
      memory.add(*location, value);
    }
  }
}

} // namespace

void forwardLoads(Unit &unit) {
  if (!unit.mayHave({Op::Load})) {
    return;
  }
  ir::Body &body = unit.body;
  ir::Replacements replacements(body);
  const auto inherits = [&](Block block) {
    return block != body.entry() && unit.cfg().predecessors(block).size() == 1;
  };
  // By block: the place in `passedOn` of what it inherits. Most blocks inherit nothing.
  ScratchVector<uint32_t> inheritance(unit.hasBranches() ? body.blockCount() : 0, kNothing);
  ScratchVector<KnownMemory> passedOn;
  KnownMemory memory;
  for (const Block block : unit.reversePostOrder()) {
    if (block == body.entry() || inheritance[block.index] == kNothing) {
      memory.forgetAll();
    } else {
      memory = passedOn[inheritance[block.index]];
    }
    forwardWithin(unit, block, memory, replacements);
    if (memory.empty() || std::ranges::none_of(body.successors(block), inherits)) {
      continue;
    }
    for (const Block successor : body.successors(block)) {
      inheritance[successor.index] = inherits(successor) ? passedOn.size() : kNothing;
    }
    passedOn.push_back(memory);
  }
  unit.mayHaveDeadCode = unit.mayHaveDeadCode || !replacements.empty();
  replacements.apply();
}

} // namespace lockstep::opt
