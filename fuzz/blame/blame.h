#pragma once

#include "oracle/case/case.h"
#include "oracle/engine/engine.h"
#include "oracle/judge/check.h"
#include "oracle/worker/prober.h"

#include <string>
#include <vector>

namespace lockstep::fuzz {

struct VariantResult {
  std::string engine;
  oracle::Probe::Status status{};
};

struct Blame {
  /// The first optional step that makes the case fail, or empty for the code generator.
  std::string step;
  /// That step, or the engine's name for its code generator.
  std::string culprit;
  /// What the engine's other levels and selectors make of the case.
  std::vector<VariantResult> variants;
};

/// Bisects over the engine's optional steps.
Blame blame(const oracle::Case &subject, const oracle::Disagreement &disagreement,
            const oracle::EngineInfo &engine, oracle::Prober &prober);

} // namespace lockstep::fuzz
