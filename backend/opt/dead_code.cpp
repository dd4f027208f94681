#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <utility>
#include <vector>

namespace lockstep::opt {

// Marks from the effects backwards, so that cycles of phis that feed only each other go too.
void removeDeadCode(Unit &unit) {
  if (!std::exchange(unit.mayHaveDeadCode, false)) {
    return;
  }
  ir::Body &body = unit.body;
  std::vector<uint8_t> live(body.valueCount());
  std::vector<Value> pending;
  const auto mark = [&](Value value) {
    if (live[value.index] == 0) {
      live[value.index] = 1;
      pending.push_back(value);
    }
  };
  for (const Block block : body.layout()) {
    for (const Value value : body.instructions(block)) {
      if (body.hasEffect(value)) {
        mark(value);
      }
    }
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    for (const Value operand : body.operands(value)) {
      mark(operand);
    }
  }
  for (const Block block : body.layout()) {
    for (const Value value : body.instructions(block)) {
      if (live[value.index] == 0) {
        body.remove(value);
      }
    }
  }
}

} // namespace lockstep::opt
