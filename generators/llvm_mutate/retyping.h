#pragma once

#include "generators/llvm_mutate/draft.h"

#include <optional>

namespace lockstep::generators {

/// A change of numeric types that is made throughout, so that operands still agree.
struct Retyping {
  /// Scalar types, both integers or both floats. Null if none changes.
  llvm::Type *from = nullptr;
  llvm::Type *to = nullptr;
  /// For every numeric type; 0 makes it a scalar.
  std::optional<unsigned> lanes;

  llvm::Type *apply(llvm::Type *type) const;
  /// Null for a constant that cannot be carried over, such as an expression.
  llvm::Constant *apply(llvm::Constant *constant) const;
  /// The instruction's variable operands must have their new types already. It may be replaced.
  /// Gives what stands for it now, or null if it has no form at the new types.
  llvm::Value *apply(llvm::Instruction &instruction, const Draft &draft) const;
};

} // namespace lockstep::generators
