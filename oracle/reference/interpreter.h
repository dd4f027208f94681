#pragma once

#include "oracle/reference/executor/executor.h"
#include "oracle/reference/reference.h"

#include <array>
#include <functional>
#include <memory>

namespace lockstep::oracle {

using ProgramMaker = std::function<std::unique_ptr<Program>(const Decoding &)>;

/// For the case's own module, of either kind.
ProgramMaker programOf(const Case &subject);

/// Runs calls one by one. A program that shows its values is slower, so it is decoded apart, and
/// neither is until it is needed.
class Interpreter {
public:
  using Outcome = std::expected<Expectation, Rejection>;

  Interpreter(ProgramMaker make, const Decoding &decoding, const ReferenceLimits &limits)
      : make_(std::move(make)), decoding_(decoding), limits_(limits) {}

  Outcome run(const Call &call) { return run(call, Executor::Viewer()); }
  Outcome run(const Call &call, const Observer &observer);
  Outcome run(const Call &call, const LlvmObserver &observer);

  /// These hold from the next run on.
  void setRound(uint32_t round) { round_ = round; }
  void setStepLimit(uint64_t steps) { limits_.steps = steps; }

  /// That of the last run. Null if the program is beyond the limits.
  Executor *executor() const { return last_; }

private:
  Outcome run(const Call &call, Executor::Viewer viewer);

  ProgramMaker make_;
  Decoding decoding_;
  ReferenceLimits limits_;
  uint32_t round_ = 0;
  /// By whether it shows its values.
  std::array<std::unique_ptr<Executor>, 2> executors_;
  Executor *last_ = nullptr;
};

} // namespace lockstep::oracle
