#pragma once

#include "backend/ir/body.h"
#include "generators/values/random.h"
#include "oracle/case/case.h"
#include "oracle/reference/values/value.h"

#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators {

/// What each value of a function last was in one call, by index; void for one that never ran.
using Trace = std::vector<oracle::Known>;

/// Finds inputs that put an instruction at the edge of its behaviour: a comparison about to flip,
/// a sum about to overflow, a switch on one of its cases.
///
/// It starts from a call that has run, and undoes one op after another on a path from the
/// instruction to an argument, as if the operands off that path stayed as they were. They need
/// not, so the answer is a good guess and no more.
class Solver {
public:
  explicit Solver(const ir::Body &body);

  /// Changes the arguments of the call that gave `trace`. False if it found nothing to change.
  bool aim(Random &random, const Trace &trace, std::span<oracle::Datum> arguments) const;

private:
  /// One lane of a value, and what it should become.
  struct Wish {
    Value value;
    unsigned lane = 0;
    Bits bits = 0;
  };

  Value storedValue(Value load) const;
  /// The position of an operand that depends on an argument.
  std::optional<unsigned> pickOperand(Random &random, Value instruction) const;
  std::optional<Bits> laneOf(const Trace &trace, Value value, unsigned lane) const;
  Bits edge(Random &random, const Trace &trace, Value goal, unsigned side, unsigned lane) const;
  std::optional<Wish> undo(Random &random, const Trace &trace, const Wish &wish) const;
  std::optional<Wish> undoMove(const Trace &trace, const Wish &wish) const;

  const ir::Body &body_;
  std::vector<bool> dependsOnArgument_;
  /// With repeats, as weights.
  std::vector<Value> goals_;
};

} // namespace lockstep::generators
