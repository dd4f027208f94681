#pragma once

#include "generators/writer/scribe.h"

#include <cstdint>
#include <vector>

namespace lockstep::generators {

/// An integer that lies between two bounds on every input, both included, when read as signed.
struct Index {
  Value value;
  int64_t low = 0;
  int64_t high = 0;

  bool isConstant() const { return low == high; }
  int64_t span() const { return high - low + 1; }
};

/// Arithmetic that keeps track of bounds, so that accesses need no guard and flags are true.
class Indexes {
public:
  explicit Indexes(Scribe &scribe);

  Index constant(Type type, int64_t number);
  /// Asked twice for the same, it mostly gives the same argument.
  Index argument(Type type, int64_t low, int64_t high);
  /// A constant or an argument.
  Index invariant(Type type, int64_t low, int64_t high);

  /// The type must be able to hold the bounds.
  Index resize(const Index &index, Type type);
  /// `add`, `sub` or `mul`, in 32 bits or more.
  Index compute(Op op, Index x, Index y);
  Index compute(Op op, const Index &x, int64_t number);
  /// Any integer, brought below `bound` by a mask, a remainder or a minimum.
  Index confine(Value value, uint32_t bound);

  /// All or none of some flags that are known to hold, as the function's habit is.
  Flags promise(Flags truths);

private:
  Scribe &scribe_;
  Builder &builder_;
  Random &random_;
  uint32_t flagChance_;
  std::vector<Index> arguments_;
};

} // namespace lockstep::generators
