#pragma once

#include "oracle/engine/described_compiler.h"
#include "oracle/engine/engine.h"
#include "oracle/judge/check.h"

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>

namespace lockstep::fuzz {

/// Times one engine on one case, in microseconds of CPU time: this thread's, and that of the
/// processes that it waits for.
class Stopwatch {
public:
  template <typename T> using Outcome = std::expected<T, oracle::Failure>;
  /// Told before each piece of work, so that a crash or a hang can be named from outside.
  using Announcer = std::function<void(oracle::Phase)>;

  /// The case must have no race, and must outlive this, as must the engine.
  Stopwatch(const oracle::Case &subject, oracle::Engine &engine, Announcer announce);

  /// From the case's module to callable code. Freeing the code is not counted.
  Outcome<double> timeCompiling();
  /// All the case's calls, once each. Resetting the globals is not counted.
  Outcome<double> timeRunning();
  /// The instructions of all functions, or 0 if the engine does not hand them over.
  Outcome<uint64_t> codeBytes();

private:
  struct Batch {
    double gross = 0;
    /// What the same would take if the calls themselves took no time.
    double overhead = 0;
  };

  /// Null unless the compiler can tell its own time, which is then taken in place of ours.
  oracle::DescribedCompiler *selfMeasuring() const;
  Outcome<double> compileOnce();
  Outcome<void> prepareToRun();
  Outcome<Batch> runBatch();

  const oracle::Case *subject_;
  oracle::Engine *engine_;
  Announcer announce_;
  /// The case in our IR, which all builders are timed on alike, with what its calls name made
  /// external so that no engine drops it.
  Result<oracle::Case> own_;
  std::unique_ptr<oracle::Artifact> artifact_;
  /// How often a batch repeats the calls.
  size_t repeats_ = 1;
};

} // namespace lockstep::fuzz
