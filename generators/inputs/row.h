#pragma once

#include "oracle/case/case.h"

#include <llvm/ADT/APInt.h>
#include <llvm/IR/Function.h>

#include <span>
#include <vector>

namespace lockstep::generators {

/// One scalar of a function's parameters: a parameter itself, or one of its lanes or members.
struct Slot {
  llvm::Type *type = nullptr;
  const llvm::Argument *parameter = nullptr;

  bool mayBePoison() const;
};

/// In the order of the parts of the function's outline.
std::vector<Slot> slotsOf(const llvm::Function &function);

/// What a slot is given.
struct Scalar {
  /// For a pointer, the offset from `base`.
  llvm::APInt bits;
  GlobalId base;
  bool poison = false;
  /// For a pointer that is called.
  FunctionId function;
};

/// The arguments of one call, a scalar for each slot.
using Row = std::vector<Scalar>;

oracle::Call callOf(const Row &row, const Module &outline, FunctionId function);
uint64_t digestOf(const Row &row);

} // namespace lockstep::generators
