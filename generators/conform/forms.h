#pragma once

#include "backend/ir/body.h"

#include <string>
#include <vector>

namespace lockstep::generators::conform {

/// A well-typed computation, with nothing said yet of where its operands come from.
struct Form {
  Op op{};
  /// What tells it from the op's other forms on that type: "slt.", "to-i8.", or nothing.
  std::string label;
  std::vector<Type> operands;
  Details details;
  ir::ResultTypes results;
  /// Of a shuffle. It is not among the operands.
  std::vector<Bits> mask;
};

/// By predicate, flag, result type and mask.
std::vector<Form> formsOf(Op op, Type type);

} // namespace lockstep::generators::conform
