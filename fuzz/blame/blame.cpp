#include "fuzz/blame/blame.h"

#include <optional>

namespace lockstep::fuzz {
namespace {

using oracle::Probe;

/// The name of the first step with which the case fails, or nothing if it fails with none.
std::string firstBadStep(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                         oracle::Prober &prober) {
  const auto failsWith = [&](size_t limit) {
    const Probe probe =
        prober.probe(subject, disagreement.engine, {.stepLimit = static_cast<uint32_t>(limit)});
    return probe.status == Probe::Status::Failed && probe.disagreement.kind == disagreement.kind;
  };
  const Probe whole = prober.probe(subject, disagreement.engine, {.listSteps = true});
  if (whole.steps.empty() || failsWith(0)) {
    return {};
  }
  size_t good = 0;
  size_t bad = whole.steps.size();
  while (bad - good > 1) {
    const size_t middle = good + (bad - good) / 2;
    (failsWith(middle) ? bad : good) = middle;
  }
  return whole.steps[bad - 1];
}

} // namespace

Blame blame(const oracle::Case &subject, const oracle::Disagreement &disagreement,
            const oracle::EngineInfo &engine, oracle::Prober &prober) {
  Blame result;
  result.step = firstBadStep(subject, disagreement, prober);
  result.culprit = result.step.empty() ? engine.codeGenerator : result.step;
  for (const std::string &variant : engine.variants) {
    result.variants.push_back({variant, prober.probe(subject, variant, {}).status});
  }
  return result;
}

} // namespace lockstep::fuzz
