#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/retyped_case.h"
#include "fuzz/reduce/slices.h"
#include "fuzz/reduce/stand_ins.h"
#include "fuzz/triage/signature.h"
#include "generators/edit/compact.h"

#include <algorithm>
#include <set>
#include <utility>

namespace lockstep::fuzz {
namespace {

using oracle::Probe;

/// Room for a bucket's ops and the casts between them.
constexpr unsigned kSliceDepth = 4;

/// Reduction takes lanes, width, constants and flags away, so a suspect may have more of each.
bool isSuspect(const Feature &seen, const Feature &feature, const BugSignature &bucket) {
  const unsigned widest = std::max(feature.maxBits, bucket.widestBits);
  const unsigned bits = feature.oddWidth ? seen.maxBits : commonWidthFor(seen.maxBits);
  const bool sameLanes = seen.vector == feature.vector || (seen.vector && bucket.reachesVectors);
  return seen.op == feature.op && seen.variant == feature.variant && sameLanes &&
         seen.floating == feature.floating && bits >= feature.minBits && bits <= widest &&
         (seen.oddWidth || !feature.oddWidth) && (seen.hasConstant || !feature.hasConstant) &&
         (seen.hasFlags || !feature.hasFlags);
}

/// None unless every feature of the bucket is there.
std::set<Site> findSuspects(const Module &module, const BugSignature &bucket) {
  std::set<Site> suspects;
  std::set<Feature> found;
  for (const Site site : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(site.function);
    const Feature seen = featureOf(body, site.value);
    for (const Feature &feature : bucket.shape) {
      if (feature == kPreemptableSymbol ? usesPreemptableSymbol(module, body, site.value)
                                        : isSuspect(seen, feature, bucket)) {
        suspects.insert(site);
        found.insert(feature);
      }
    }
  }
  return found.size() == bucket.shape.size() ? suspects : std::set<Site>{};
}

/// Probes whatever of a variation is valid and defined.
Probe probeVariation(oracle::Case variation, const oracle::Disagreement &disagreement,
                     const oracle::ReferenceLimits &limits, oracle::Prober &prober) {
  generators::compact(variation, generators::allSymbols(variation.module));
  if (!verify(variation.module)) {
    return {.status = Probe::Status::Rejected};
  }
  const uint64_t steps = oracle::answerDefinedCalls(variation, limits).steps;
  if (variation.calls.empty()) {
    return {.status = Probe::Status::Rejected};
  }
  return prober.probe(
      variation, disagreement.engine,
      {.hangSeconds = patienceFor(disagreement.kind, variation.module, steps), .limits = limits});
}

bool repeats(const Probe &probe, const oracle::Disagreement &disagreement) {
  return probe.status == Probe::Status::Failed && failsAlike(probe.disagreement, disagreement);
}

/// The failing call, with only what it leads to.
oracle::Case failingPart(oracle::Case subject, const oracle::Disagreement &disagreement) {
  if (disagreement.call && subject.calls[*disagreement.call].race == 0) {
    subject.calls = {subject.calls[*disagreement.call]};
    generators::compact(subject, generators::usedSymbols(subject));
  }
  return subject;
}

} // namespace

void measureReach(BugSignature &bucket, const oracle::Case &reduced,
                  const oracle::Disagreement &disagreement, oracle::Prober &prober) {
  const auto answers = oracle::answer(reduced);
  if (bucket.shape.empty() || bucket.shape.front().maxBits == 0 || !answers) {
    return;
  }
  const auto failsAs = [&](const generators::Retyping &retyping) {
    const oracle::Case retyped = retypedCase(reduced, retyping, generators::Carry::Landmark);
    return repeats(probeVariation(retyped, disagreement, limitsAfter(answers->steps), prober),
                   disagreement);
  };
  const Feature &feature = std::ranges::max(bucket.shape, {}, &Feature::maxBits);
  constexpr unsigned kLanes = 4;
  bucket.reachesVectors = !feature.vector && failsAs({.fromLanes = 0, .toLanes = kLanes});
  if (feature.minBits != feature.maxBits) {
    return;
  }
  const auto typeOf = feature.floating ? Type::floating : Type::integer;
  for (unsigned bits = commonWidthFor(feature.maxBits + 1); typeOf(bits).isValid(); bits *= 2) {
    if (!failsAs({.fromElement = typeOf(feature.maxBits), .toElement = typeOf(bits)})) {
      break;
    }
    bucket.widestBits = static_cast<uint8_t>(bits);
  }
}

bool mayRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
               const BugSignature &bucket) {
  return disagreement.engine == bucket.engine && disagreement.kind == bucket.kind &&
         crashMessage(disagreement) == bucket.message &&
         (!bucket.message.empty() || !findSuspects(subject.module, bucket).empty());
}

bool confirmRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                   const BugSignature &bucket, oracle::Prober &prober) {
  if (!mayRepeat(subject, disagreement, bucket)) {
    return false;
  }
  if (!bucket.message.empty()) {
    return true;
  }
  const oracle::Case failing = failingPart(subject, disagreement);
  const Module &module = failing.module;
  const std::set<Site> suspects = findSuspects(module, bucket);
  const auto answers = oracle::answer(failing);
  if (suspects.empty() || !answers) {
    return false;
  }
  const oracle::ReferenceLimits limits = limitsAfter(answers->steps);

  // Without this, any wrong value that merely flowed through a suspect would pass for a repeat.
  const auto isRoot = [&](Site site) { return suspects.contains(site); };
  const auto isPart = [&](Site site) {
    const Op op = module.body(site.function).op(site.value);
    return isRoot(site) || prominenceOf(op) < Prominence::Computation;
  };
  const oracle::Case alone = sliceOut(module, failing.calls, limits, {kSliceDepth, isRoot, isPart});
  if (!alone.calls.empty() &&
      !repeats(probeVariation(alone, disagreement, limits, prober), disagreement)) {
    return false;
  }

  const Trace trace(module, failing.calls, limits);
  std::vector<Site> removable(suspects.begin(), suspects.end());
  std::erase_if(removable, [&](Site site) { return !hasStandIn(module, trace, site); });
  oracle::Case without = failing;
  replaceByObserved(without, trace, removable, StandIn::Argument, false);
  return probeVariation(std::move(without), disagreement, limits, prober).status ==
         Probe::Status::Passed;
}

} // namespace lockstep::fuzz
