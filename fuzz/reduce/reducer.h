#pragma once

#include "oracle/case/case.h"
#include "oracle/judge/check.h"
#include "oracle/worker/prober.h"

#include <cstdint>
#include <functional>

namespace lockstep::fuzz {

struct ReduceOptions {
  static constexpr uint32_t kDefaultProbes = 3000;

  /// A count and not a time, so that the result does not depend on the machine's load.
  uint32_t maxProbes = kDefaultProbes;
  /// Asked between probes. True ends the reduction with the best case so far.
  std::function<bool()> shouldStop;
};

struct Reduced {
  /// Defined, with the right outcome stated for each call.
  oracle::Case subject;
  /// How it fails, which is the way the original did.
  oracle::Disagreement disagreement;
  uint32_t probes = 0;
  /// False if the budget ran out first.
  bool finished = true;
};

/// Shrinks a case on which `disagreement.engine` fails.
Reduced reduce(oracle::Case subject, const oracle::Disagreement &disagreement,
               oracle::Prober &prober, const ReduceOptions &options = {});

} // namespace lockstep::fuzz
