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
  /// What the engine's other levels and selectors make of the case. Only a report needs it.
  std::vector<VariantResult> variants;
};

oracle::ProbeOptions optionsToBisect(const oracle::Case &subject,
                                     const oracle::Disagreement &disagreement);

/// The name of the first step with which the case fails, or empty if no step is at fault.
std::string firstBadStep(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                         oracle::Prober &prober, const oracle::ProbeOptions &options);

/// The engine's name for its code generator, or for the one that it fell back to.
std::string guiltyCodeGenerator(const oracle::Case &subject,
                                const oracle::Disagreement &disagreement,
                                const oracle::EngineInfo &engine, oracle::Prober &prober,
                                const oracle::ProbeOptions &options);

/// Bisects over the engine's optional steps.
Blame blame(const oracle::Case &subject, const oracle::Disagreement &disagreement,
            const oracle::EngineInfo &engine, oracle::Prober &prober);

std::vector<VariantResult> tryVariants(const oracle::Case &subject,
                                       const oracle::Disagreement &disagreement,
                                       const oracle::EngineInfo &engine, oracle::Prober &prober);

} // namespace lockstep::fuzz
