#include "fuzz/blame/blame.h"

#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/patience.h"

#include <cstdint>
#include <utility>

namespace lockstep::fuzz {

using oracle::Probe;

std::string firstBadStep(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                         oracle::Prober &prober, const oracle::ProbeOptions &options) {
  const auto probeWith = [&](size_t limit) {
    oracle::ProbeOptions limited = options;
    limited.stepLimit = static_cast<uint32_t>(limit);
    return prober.probe(subject, disagreement.engine, limited);
  };
  const auto isBad = [&](const Probe &probe) {
    // What later passes make of broken IR is not their fault, even if it passes the verifier.
    return probe.status == Probe::Status::Failed &&
           (failsAlike(probe.disagreement, disagreement) || leavesBrokenModule(probe.disagreement));
  };
  Probe lastGood = probeWith(0);
  if (isBad(lastGood)) {
    return {};
  }
  oracle::ProbeOptions listing = options;
  listing.listSteps = true;
  const Probe whole = prober.probe(subject, disagreement.engine, listing);
  if (!isBad(whole) || whole.steps.empty()) {
    return {};
  }
  size_t good = 0;
  size_t bad = whole.steps.size();
  while (bad - good > 1) {
    const size_t middle = good + (bad - good) / 2;
    Probe probe = probeWith(middle);
    if (isBad(probe)) {
      bad = middle;
    } else {
      good = middle;
      lastGood = std::move(probe);
    }
  }
  // A step that only lets the code generator accept the case has not been shown to spoil it.
  const bool merelyEnables = lastGood.status == Probe::Status::Unsupported &&
                             disagreement.kind != oracle::FindingKind::CompilerCrash &&
                             disagreement.kind != oracle::FindingKind::CompilerHang;
  return merelyEnables ? std::string() : whole.steps[bad - 1];
}

/// That some function fell back is not enough, as it may not be the one that is wrong.
std::string guiltyCodeGenerator(const oracle::Case &subject,
                                const oracle::Disagreement &disagreement,
                                const oracle::EngineInfo &engine, oracle::Prober &prober,
                                const oracle::ProbeOptions &options) {
  if (engine.fallback && !prober.probe(subject, disagreement.engine, options).fellBack.empty()) {
    const Probe alone = prober.probe(subject, engine.fallback->spec, options);
    if (alone.status == Probe::Status::Failed && alone.disagreement.kind == disagreement.kind) {
      return engine.fallback->codeGenerator;
    }
  }
  return engine.codeGenerator;
}

namespace {

/// Machine code goes wrong only once some step relies on a false promise. The interpreter sees the
/// promise broken, and so finds the step that made it.
std::string firstFalsePromise(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                              const oracle::EngineInfo &engine, oracle::Prober &prober,
                              const oracle::ProbeOptions &options) {
  if (engine.interpreter.empty() || !disagreement.call) {
    return {};
  }
  const Probe probe = prober.probe(subject, engine.interpreter, options);
  const bool isWrong = probe.status == Probe::Status::Failed &&
                       probe.disagreement.kind == oracle::FindingKind::WrongCode;
  return isWrong ? firstBadStep(subject, probe.disagreement, prober, options) : std::string();
}

} // namespace

oracle::ProbeOptions optionsToBisect(const oracle::Case &subject,
                                     const oracle::Disagreement &disagreement) {
  // A bisection waits out few hangs, so it can afford more patience than a reduction.
  constexpr double kPatience = 4;
  const auto answers = oracle::answer(subject);
  return {.hangSeconds =
              kPatience * patienceFor(disagreement.kind, subject, answers ? answers->steps : 0)};
}

Blame blame(const oracle::Case &subject, const oracle::Disagreement &disagreement,
            const oracle::EngineInfo &engine, oracle::Prober &prober) {
  const oracle::ProbeOptions options = optionsToBisect(subject, disagreement);
  Blame result;
  result.step = firstBadStep(subject, disagreement, prober, options);
  // Where the code generator cannot take the case as written, only the interpreter can tell.
  const auto needsOptimizer = [&] {
    oracle::ProbeOptions without = options;
    without.stepLimit = 0;
    return !engine.interpreter.empty() &&
           prober.probe(subject, disagreement.engine, without).status == Probe::Status::Unsupported;
  };
  if (!result.step.empty() || needsOptimizer()) {
    const std::string maker = firstFalsePromise(subject, disagreement, engine, prober, options);
    result.step = maker.empty() ? result.step : maker;
  }
  result.culprit = result.step.empty()
                       ? guiltyCodeGenerator(subject, disagreement, engine, prober, options)
                       : result.step;
  return result;
}

std::vector<VariantResult> tryVariants(const oracle::Case &subject,
                                       const oracle::Disagreement &disagreement,
                                       const oracle::EngineInfo &engine, oracle::Prober &prober) {
  const oracle::ProbeOptions options = optionsToBisect(subject, disagreement);
  std::vector<VariantResult> results;
  results.reserve(engine.variants.size());
  for (const std::string &variant : engine.variants) {
    results.push_back({variant, prober.probe(subject, variant, options).status});
  }
  return results;
}

} // namespace lockstep::fuzz
