#pragma once

#include "backend/builder/simplifier.h"
#include "backend/opt/unit.h"

namespace lockstep::opt {

/// Whether an instruction means the same in another frame, and when there are several of it.
bool isCopyable(const ir::Body &body, Value value);

/// Copies instructions into the unit's function, from that or another, and simplifies the copies.
class Copier {
public:
  Copier(Unit &unit, const ir::Body &source)
      : body_(unit.body), source_(source), options_{.gate = unit.gate},
        simplifier_(body_, options_), copies_(source.valueCount()) {}

  /// From now on, copies use `copy` wherever the source uses `original`.
  void map(Value original, Value copy) { copies_[original.index] = copy; }
  /// Within one function, a value that has no copy stands for itself.
  Value operator[](Value original);

  /// Puts the copy before `position`, or at the end of `block` if that is no value. It is not for
  /// a phi. `targets` replace those of a terminator.
  void copy(Value original, Block block, Value position, std::span<const Block> targets = {});

private:
  ir::Body &body_;
  const ir::Body &source_;
  BuilderOptions options_;
  builder::Simplifier simplifier_;
  ScratchVector<Value> copies_;
  ScratchVector<Value> operands_;
};

} // namespace lockstep::opt
