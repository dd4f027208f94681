#pragma once

#include "generators/writer/operands.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace lockstep::generators {

/// Writes random computations. Operands follow from an op's shape alone, so a new op of a known
/// shape is generated as soon as it is in the table.
class Expressions {
public:
  explicit Expressions(Operands &operands);

  /// Writes one of the swarm's ops on recent values, and puts the result in scope. It gives no
  /// value if several attempts fail.
  Value step();
  void steps(unsigned count);
  /// Likewise, but it starts from `x`.
  Value extend(Value x);
  /// Combines two values of one type by an op that is defined for all of them.
  Value join(Value x, Value y);
  /// Writes `op` with `x` among its operands, or gives no value.
  Value apply(Op op, Value x);
  /// Writes a finished instruction, with flags if the swarm likes them and the anchors allow them.
  Value write(Instruction instruction);

  /// An `i1` or a mask, as `type` is: a flag in scope or a new comparison.
  Value condition(Type type = kI1);
  /// Compares `x` with something that it is often near.
  Value comparison(Value x);
  /// Another operand for an op on `x`.
  Value partner(Value x);

private:
  std::optional<Instruction> draft(Op op, Value x);
  std::optional<Instruction> draftBinary(Op op, Value x);
  std::optional<Instruction> draftCast(Op op, Value x);
  std::optional<Instruction> draftBitcast(Value x);
  Instruction draftComparison(Value x);
  Instruction draftSelect(Value x);
  Instruction draftTernary(Op op, Value x);
  std::optional<Instruction> draftLaneAccess(Op op, Value x);
  Instruction draftShuffle(Value x);
  Value repeat(Value original);

  // In speculation.cpp.
  Value speculate(Value x);
  Value writeRisk(Value x);
  Value shelter(Value risk, Value x);

  Operands &operands_;
  FunctionWriter &writer_;
  Random &random_;
  /// While it is set, ops get flags and no guards, and their results may be poison.
  bool reckless_ = false;
};

/// Whether `Expressions::apply` can write `op` on a value of `type`.
bool takesAsChiefOperand(Op op, Type type);
bool isShift(Op op);
/// Any that compares values of `type`.
Predicate drawPredicate(Random &random, Type type);

/// Some of the poison flags that `op` may carry, and at least one if there are any.
Flags drawFlags(Random &random, Op op);

} // namespace lockstep::generators
