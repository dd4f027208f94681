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
using FeatureHash = uint32_t;

/// An engine that acts as `engine` does, and appends to `features` on each compile. Both must
/// outlive it. Of an engine that runs out of process nothing is seen.
std::unique_ptr<Engine> watchFeatures(Engine &engine, std::vector<FeatureHash> &features);

/// A set in memory that is shared with every process forked later.
class SeenFeatures {
public:
  static Result<SeenFeatures> create();

  /// Whether any was new.
  bool add(std::span<const FeatureHash> features);

private:
  struct Unmap {
    void operator()(uint8_t *flags) const;
  };

  std::unique_ptr<uint8_t, Unmap> flags_;
};

} // namespace lockstep::oracle
