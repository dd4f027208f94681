#pragma once

#include "generators/inputs/row.h"
#include "generators/values/random.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

#include <optional>

namespace lockstep::generators {

/// The lanes that each value of a function first had in one call, in the order in which they
/// ran.
using LlvmTrace = llvm::MapVector<const llvm::Value *, llvm::SmallVector<Bits, 1>>;

/// What `Solver` is to `.lir`: it puts an instruction at the edge of its behaviour, by undoing one
/// op after another on a path from there to an argument. The answer is a good guess and no more.
class LlvmSolver {
public:
  explicit LlvmSolver(std::span<const Slot> slots);

  /// Changes the row that gave `trace`. If that call was cut short, the last comparison is the
  /// likeliest aim, as it may have led to an assumption. False if it found nothing to change.
  bool aim(Random &random, const LlvmTrace &trace, bool wasCutShort, Row &row) const;

private:
  /// One lane of a value, and what it should become.
  struct Wish {
    const llvm::Value *value = nullptr;
    unsigned lane = 0;
    Bits bits = 0;
  };

  const llvm::Instruction *pickGoal(Random &random, const LlvmTrace &trace, bool wasCutShort) const;
  /// One that depends on an argument, or null.
  const llvm::Use *pickOperand(Random &random, const llvm::User &user) const;
  std::optional<Wish> undo(Random &random, const LlvmTrace &trace, const Wish &wish) const;
  bool grant(Random &random, const LlvmTrace &trace, Wish wish, Row &row) const;

  std::span<const Slot> slots_;
  /// Numbers of at most 128 bits that depend on an argument.
  llvm::DenseSet<const llvm::Value *> solvable_;
  /// For a load from a stack slot, what was stored there.
  llvm::DenseMap<const llvm::Value *, const llvm::Value *> stored_;
};

} // namespace lockstep::generators
