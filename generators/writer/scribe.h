#pragma once

#include "generators/writer/case_writer.h"
#include "generators/writer/expressions.h"
#include "generators/writer/function_writer.h"
#include "generators/writer/operands.h"
#include "generators/writer/swarm.h"

#include <cstddef>
#include <cstdint>
#include <utility>

namespace lockstep::generators {

/// All that it takes to write one function, and to make what it computes observable.
class Scribe {
public:
  /// Starts a subject.
  Scribe(CaseWriter &owner, Swarm swarm) : writer(owner), operands(writer, std::move(swarm)) {}
  /// Starts the body of a function that others call.
  Scribe(CaseWriter &owner, Swarm swarm, FunctionId helper)
      : writer(owner, helper), operands(writer, std::move(swarm)) {}
  Scribe(const Scribe &) = delete;
  Scribe(Scribe &&) = delete;
  Scribe &operator=(const Scribe &) = delete;
  Scribe &operator=(Scribe &&) = delete;
  ~Scribe() = default;

  /// Stores a value where the judge sees it.
  void observe(Value value);
  /// Sets aside some of that memory.
  Value reserveOutput(uint32_t size, uint16_t alignment);
  /// For a function that others call: its outputs go behind this pointer, aligned to 16.
  void observeThrough(Value pointer) { outputPointer_ = pointer; }
  uint32_t outputSize() const { return outputSize_; }

  /// What comes into scope after this goes out of it at `closeScope`, which observes what has no
  /// use.
  size_t openScope() const { return operands.inScope().size(); }
  void closeScope(size_t scope);

  /// Closes a scope without storing anything: gives a value that depends on all that has no use.
  Value mergeScope(size_t scope, Type type);

  /// Ends a subject: returns its last values, and observes the others that have no use.
  void finish();

  FunctionWriter writer;
  Operands operands;
  Expressions expressions{operands};
  Builder &builder = writer.builder();
  Random &random = writer.random();

private:
  bool isLoose(Value value);
  Value widenMask(Value value);

  Value outputPointer_;
  uint32_t outputSize_ = 0;
};

} // namespace lockstep::generators
