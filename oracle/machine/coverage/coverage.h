#pragma once

#include "oracle/engine/engine.h"

#include <lockstep/result.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

// Feedback from a compiler that is not instrumented: what can be seen of it from outside.
namespace lockstep::oracle {

/// A hash of something that an engine did with a case: a fold rule that fired, the form of a
/// machine instruction, or two opcodes in a row. It is the same in every run of a release.
using CoveragePoint = uint32_t;

/// An engine that acts as `engine` does, and appends to `points` on each compile. Both must
/// outlive it. Of an engine that runs out of process nothing is seen.
std::unique_ptr<Engine> watchCoverage(Engine &engine, std::vector<CoveragePoint> &points);

/// A set in memory that is shared with every process forked later.
class SeenCoverage {
public:
  static Result<SeenCoverage> create();

  /// Whether any was new.
  bool add(std::span<const CoveragePoint> points);

private:
  struct Unmap {
    void operator()(uint8_t *flags) const;
  };

  std::unique_ptr<uint8_t, Unmap> flags_;
};

} // namespace lockstep::oracle
