#pragma once

#include "backend/ir/body.h"
#include "backend/ir/scratch.h"

#include <utility>

namespace lockstep::ir {

/// Collects "this value is that one", and rewrites all uses in one pass at the end. While nothing
/// is replaced it costs nothing.
class Replacements {
public:
  explicit Replacements(Body &body) : body_(body) {}

  bool empty() const { return by_.empty(); }

  /// An instruction also leaves its block, so replace its second result too.
  void replace(Value value, Value by) {
    if (value.index >= by_.size()) {
      by_.resize(body_.valueCount());
    }
    by_[value.index] = by;
    if (body_.blockOf(value)) {
      body_.remove(value);
    }
  }

  /// What a value has become.
  Value current(Value value) {
    Value end = value;
    while (isReplaced(end)) {
      end = by_[end.index];
    }
    while (isReplaced(value)) {
      value = std::exchange(by_[value.index], end);
    }
    return end;
  }

  /// Brings the operands of one instruction up to date now.
  void update(Value instruction) {
    for (size_t index = 0; !empty() && index < body_.operands(instruction).size(); ++index) {
      body_.setOperand(instruction, index, current(body_.operand(instruction, index)));
    }
  }

  /// The one value that a phi merges besides itself. The phi if there are several; no value if
  /// none.
  Value soleInput(Value phi) {
    Value sole;
    for (const Value operand : body_.operands(phi)) {
      const Value input = current(operand);
      if (input != phi && input != sole && std::exchange(sole, input)) {
        return phi;
      }
    }
    return sole;
  }

  void apply() {
    if (!empty()) {
      body_.replaceUses(std::exchange(by_, {}));
    }
  }

private:
  bool isReplaced(Value value) const { return value.index < by_.size() && by_[value.index]; }

  Body &body_;
  ScratchVector<Value> by_;
};

} // namespace lockstep::ir
