#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators {

/// What code expects to find behind a pointer. It is a guess: the reference decides.
struct Shape {
  struct Field {
    llvm::Type *type = nullptr;
    /// Its `!range`, or null.
    const llvm::MDNode *range = nullptr;
    bool isNonNull = false;
    /// For a pointer: the shape that it leads to.
    std::optional<size_t> pointee;
  };

  /// What is read, by its offset from the pointer.
  std::map<int64_t, Field> fields;
  /// The bytes that are touched at constant offsets.
  int64_t low = 0;
  int64_t high = 0;
  uint64_t alignment = 1;
  /// If the pointer is indexed or walked: the least and the greatest step. Else 0.
  uint64_t stride = 0;
  uint64_t widestStride = 0;
  /// If the pointer is called.
  llvm::FunctionType *callee = nullptr;
  /// Shapes with the same number have pointers that are compared or subtracted, as the two ends of
  /// a range are.
  size_t kin = 0;
};

bool holdsPointerParameter(const llvm::Function &function);

/// The shapes behind the parameters of some functions, which share them: the first parameter that
/// holds a pointer has the first shape in all of them, and so on.
std::vector<Shape> inferShapes(std::span<const llvm::Function *const> functions);

/// The position of a parameter's shape.
size_t shapeIndexOf(const llvm::Argument &parameter);

} // namespace lockstep::generators
