#pragma once

#include "oracle/engine/engine.h"
#include "oracle/formats/harness/driven_module.h"

#include <expected>

namespace lockstep::oracle {

class DescribedCompiler;

/// Of an engine whose compiler and code run in other processes, which cost much to start.
class Bundler : public Interface {
public:
  /// Whether the case may be part of a bundle.
  virtual bool bundles(const Case &subject) const = 0;
  /// Compiles the cases together, with `cpuSeconds` for each step, so that the next `compile` of
  /// each costs nothing. `forgetPrepared` must come before any of them is destroyed.
  virtual std::expected<void, Failure> prepare(Bundle cases, double cpuSeconds) = 0;
  virtual void forgetPrepared() = 0;
  /// A generous measure of a step's CPU time. A bundle that hangs is waited for so long, and one
  /// that is merely slower is compiled again case by case.
  virtual double secondsPerInstruction() const = 0;
  /// Null unless an engine file describes the compiler.
  virtual DescribedCompiler *described() { return nullptr; }
};

} // namespace lockstep::oracle
