#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <cstdint>
#include <ranges>
#include <utility>

namespace lockstep::opt {
namespace {

/// Marks from the effects backwards, so that cycles of phis that feed only each other go too. One
/// backward sweep meets most users before their operands; a work list mends the rest.
class Sweep {
public:
  explicit Sweep(ir::Body &body) : body_(body), marks_(body.valueCount()) {}

  void run() {
    for (const Block block : std::views::reverse(body_.layout())) {
      for (Value value = body_.last(block); value; value = body_.previous(value)) {
        if (marks_[value.index] == Mark::Live || body_.hasEffect(value)) {
          markOperands(value);
        } else {
          marks_[value.index] = Mark::PassedOver;
          passedOver_.push_back(value);
        }
      }
    }
    while (!revived_.empty()) {
      const Value value = revived_.back();
      revived_.pop_back();
      markOperands(value);
    }
    for (const Value value : passedOver_) {
      if (marks_[value.index] == Mark::PassedOver) {
        body_.remove(value);
      }
    }
  }

private:
  enum class Mark : uint8_t { None, PassedOver, Live };

  void markOperands(Value user) {
    for (const Value operand : body_.operands(user)) {
      const Value definition = body_.definition(operand);
      if (std::exchange(marks_[definition.index], Mark::Live) == Mark::PassedOver) {
        revived_.push_back(definition);
      }
    }
  }

  ir::Body &body_;
  ScratchVector<Mark> marks_;
  ScratchVector<Value> passedOver_;
  ScratchVector<Value> revived_;
};

} // namespace

void removeDeadCode(Unit &unit) {
  if (std::exchange(unit.mayHaveDeadCode, false)) {
    Sweep(unit.body).run();
  }
}

} // namespace lockstep::opt
