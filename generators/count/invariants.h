#pragma once

#include "generators/kernel/kernel.h"

#include <vector>

namespace lockstep::generators {

/// The numbers that a counting starts from, moves by and ends at. They lie close together, so that
/// most loops end soon, and often beside a place where the type wraps. Of some the compiler can
/// tell the sign or the range, as most of what it proves of a loop needs that.
class Invariants {
public:
  Invariants(Kernel &kernel, Type type);

  /// Near 0.
  Value distance();
  /// Near the function's centre.
  Value position();
  Value positionOtherThan(Value taken);
  /// A position that is not a constant.
  Value variable() { return random_.pick(positions_); }
  /// Any that was drawn before, or else a new one.
  Value any();
  /// From now on it may be drawn, as the counter of a loop is inside that loop.
  void add(Value value) { positions_.push_back(value); }
  size_t openScope() const { return positions_.size(); }
  void closeScope(size_t scope) { positions_.resize(scope); }

private:
  Value argumentNear(Type type, Bits centre, bool mayBeBelow);
  Value visiblyBounded();
  Value constantPosition();

  Kernel &kernel_;
  Builder &builder_ = kernel_.builder;
  Random &random_ = kernel_.random;
  const Type type_;
  const Bits centre_;
  /// All are written by the constructor, and so are there in every block.
  std::vector<Value> distances_;
  std::vector<Value> positions_;
};

} // namespace lockstep::generators
