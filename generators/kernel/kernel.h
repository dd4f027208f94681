#pragma once

#include "generators/kernel/arrays.h"
#include "generators/kernel/indexes.h"
#include "generators/kernel/local.h"
#include "generators/writer/branches.h"
#include "generators/writer/scribe.h"

#include <span>

namespace lockstep::generators {

/// A function that computes on arrays of scalars, which is what vectorisers work on.
class Kernel {
public:
  explicit Kernel(CaseWriter &owner);
  /// The body of a function that others call. It has no arrays and no further arguments.
  Kernel(CaseWriter &owner, FunctionId helper);

  Local declare(Value initial) { return {scribe, form, initial}; }
  /// A few ops or an idiom on the inputs. It leaves nothing in scope, and stores nothing.
  Value formula(std::span<const Value> inputs, Type type);
  /// One step of a reduction, spelt in any of the ways that programs spell it.
  Value accumulate(Op op, Value total, Value term);
  Op drawAccumulation(Type type);
  /// `and` or `or` of two conditions, perhaps as the select that ignores the second if it can.
  Value connect(Op op, Value first, Value second);
  /// An `if` whose arms pass values on only through locals and memory. `otherwise` may be null.
  void branch(Value condition, BodyWriter then, BodyWriter otherwise = nullptr);
  /// Runs a writer in a scope of its own.
  void writeScoped(BodyWriter body);

  Scribe scribe;
  Builder &builder = scribe.builder;
  Random &random = scribe.random;
  Operands &operands = scribe.operands;
  const Form form = random.oneIn(4) ? Form::Raw : Form::Canonical;
  Indexes indexes{scribe};
  Arrays arrays{scribe, indexes};

private:
  Type promoted(Type type);

  /// In quarters.
  uint32_t selectShare_ = random.pick({0U, 3U, 4U});
};

} // namespace lockstep::generators
