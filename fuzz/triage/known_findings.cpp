#include "fuzz/triage/known_findings.h"

#include "fuzz/blame/blame.h"
#include "fuzz/reduce/reducer.h"

#include <algorithm>

namespace lockstep::fuzz {
namespace {

/// Known cases are small, and a known hang must not cost each run the whole limit.
constexpr double kHangSeconds = 1;

} // namespace

std::optional<KnownFindings::Sighting> KnownFindings::sight(const KnownCase &known,
                                                            const oracle::EngineInfo &engine,
                                                            Form form, oracle::Prober &prober) {
  const std::tuple key(&known, engine.spec, form);
  if (const std::scoped_lock lock(mutex_); sightings_.contains(key)) {
    return sightings_.at(key);
  }
  const oracle::Probe probe =
      prober.probe(known.subject, engine.spec, {.freshWorker = true, .hangSeconds = kHangSeconds});
  std::optional<Sighting> sighting;
  if (probe.status == oracle::Probe::Status::Failed) {
    const Reduced reduced = form == Form::Reduced
                                ? reduce(known.subject, probe.disagreement, prober)
                                : Reduced{known.subject, probe.disagreement};
    oracle::EngineInfo alone = engine;
    alone.variants.clear();
    const Blame blamed = blame(reduced.subject, reduced.disagreement, alone, prober);
    sighting = {reduced.disagreement,
                signatureOf(reduced.subject, reduced.disagreement, blamed.culprit)};
  }
  const std::scoped_lock lock(mutex_);
  return sightings_[key] = sighting;
}

const KnownCase *KnownFindings::match(const Finding &finding, oracle::Prober &prober) {
  // These need no probe, so they hold even for a bug that does not show every time.
  const std::string text = toString(finding.subject.module);
  const auto same = std::ranges::find_if(cases_, [&](const KnownCase &known) {
    return known.id == finding.id ||
           (known.lists(finding.engine) && toString(known.subject.module) == text);
  });
  if (same != cases_.end()) {
    return &*same;
  }
  BugSignature atAnyWidth = finding.signature;
  atAnyWidth.widestBits = kMaxIntegerBits;
  atAnyWidth.reachesVectors = true;
  // A known case may be written by hand, and so be larger than what the reducer makes of it.
  for (const Form form : {Form::AsWritten, Form::Reduced}) {
    for (const KnownCase &known : cases_) {
      if (!known.covers(finding.engine, finding.blame.culprit)) {
        continue;
      }
      std::optional<Sighting> sighting = sight(known, finding.engine, Form::AsWritten, prober);
      if (sighting && form == Form::Reduced &&
          mayRepeat(known.subject, sighting->disagreement, atAnyWidth)) {
        sighting = sight(known, finding.engine, form, prober);
      }
      if (sighting && belongsTo(finding.signature, sighting->signature)) {
        return &known;
      }
    }
  }
  return nullptr;
}

bool KnownFindings::resembles(const Finding &finding, oracle::Prober &prober) {
  return std::ranges::any_of(cases_, [&](const KnownCase &known) {
    if (!known.covers(finding.engine, known.blame)) {
      return false;
    }
    std::optional<Sighting> sighting = sight(known, finding.engine, Form::AsWritten, prober);
    if (sighting) {
      measureReach(sighting->signature, known.subject, sighting->disagreement, prober);
    }
    return sighting && mayRepeat(finding.subject, finding.disagreement, sighting->signature);
  });
}

bool KnownFindings::holds(const oracle::Case &subject) const {
  const std::string text = toString(subject.module);
  return std::ranges::any_of(
      cases_, [&](const KnownCase &known) { return toString(known.subject.module) == text; });
}

} // namespace lockstep::fuzz
