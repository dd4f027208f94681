#pragma once

#include "backend/ir/typing.h"

#include <array>
#include <cstdint>
#include <span>

namespace lockstep::builder {

/// An op that `isComputation`, with operands of its own, so that creating constants cannot move
/// them.
struct Expression {
  static constexpr size_t kMaxOperands = 3;

  Expression() = default;
  Expression(Op op, std::span<const Value> inputs, const Details &details)
      : op(op), count(static_cast<uint8_t>(inputs.size())), details(details) {
    // With a fixed bound, this is three moves and not a call.
    for (size_t index = 0; index < kMaxOperands; ++index) {
      operands[index] = index < inputs.size() ? inputs[index] : Value{};
    }
  }

  std::span<const Value> inputs() const { return {operands.data(), count}; }
  ir::Draft draft(Type result) const { return {op, inputs(), details, result}; }

  Op op{};
  uint8_t count = 0;
  /// A rule made it, in place of another.
  bool isRewritten = false;
  std::array<Value, kMaxOperands> operands;
  Details details;
};

} // namespace lockstep::builder
