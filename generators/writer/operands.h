#pragma once

#include "generators/values/domain.h"
#include "generators/values/value_pool.h"
#include "generators/writer/function_writer.h"
#include "generators/writer/swarm.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::generators {

/// The numbers that are in scope at the place being written, and ways to get one of any type.
/// Pointers are not among them.
class Operands {
public:
  Operands(FunctionWriter &writer, Swarm swarm);

  FunctionWriter &writer() { return writer_; }
  const Swarm &swarm() const { return swarm_; }
  ValuePool &constants() { return constants_; }

  /// Puts a value in scope, and its second result if it has one. Returns it.
  Value add(Value value);
  void addAlone(Value value) { scope_.push_back(value); }
  std::span<const Value> inScope() const { return scope_; }
  /// Keeps the first `count` in scope.
  void truncate(size_t count) { scope_.resize(count); }

  /// Forgets all values and constants. The arguments will serve as fresh ones again.
  void startAfresh();

  /// One of the function's favourite types.
  Type anyType() { return random_.pick(swarm_.types); }
  /// Likewise, but a scalar integer.
  Type integerType();
  /// A parameter or result, perhaps with an extension.
  Param param(Type type);

  Value constant(Type type);
  Value constant(Type type, std::span<const Bits> lanes);
  /// A new value that the compiler cannot see into: an argument, perhaps truncated or passed
  /// through memory. No value if the function cannot have another.
  Value fresh(Type type, Domain domain = {});
  /// A value in scope, or a fresh one, or one converted from another type.
  Value variable(Type type);
  /// A value in scope of any type, with a liking for the latest and the unused.
  Value recent();
  /// A constant or a variable.
  Value any(Type type);
  /// Defined for every value of every type.
  Value convert(Value value, Type to);

  // The remaining ones are bare where the anchors allow it, and guarded otherwise.
  /// A constant or a variable whose lanes are below `bound`.
  Value below(Type type, uint32_t bound);
  Value variableBelow(Type type, uint32_t bound);
  Value keepBelow(Value value, uint32_t bound);
  /// `divisor`, or something made of it by which `dividend` can be divided. No value for `i1`,
  /// where there may be nothing of the kind.
  Value keepDivisible(Value dividend, Value divisor, bool isSigned);

private:
  struct Argument {
    Value value;
    Domain domain;
    bool isTaken = true;
  };

  Value takeArgument(Param param, Domain domain);
  Value find(Type type);
  Value throughMemory(Value value);
  Value convertElements(Value value, Type to);

  FunctionWriter &writer_;
  Builder &builder_;
  Random &random_;
  Swarm swarm_;
  ValuePool constants_;
  std::vector<Value> scope_;
  /// Those that `fresh` added.
  std::vector<Argument> arguments_;
};

} // namespace lockstep::generators
