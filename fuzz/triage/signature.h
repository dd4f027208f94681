#pragma once

#include "fuzz/reduce/traits.h"
#include "fuzz/store/cause.h"
#include "generators/generator.h"
#include "oracle/case/case.h"
#include "oracle/judge/check.h"
#include "oracle/worker/prober.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// What tells one bug from another. `findingFrom` makes it again from what a finding stores.
struct BugSignature {
  std::string engine;
  oracle::FindingKind kind = oracle::FindingKind::WrongCode;
  std::string culprit;
  /// What a crashing compiler said, normalised, and the place in its source that it named.
  std::string message;
  std::string place;
  /// Sorted. Empty when the case has too many different ops for any of them to be suspected.
  std::vector<Trait> shape;
  /// In place of a shape, the ops of an LLVM case that our IR cannot say.
  std::string llvmOps;
  /// Of a lone op that fails with this constant and with none of its neighbours.
  std::string constant;
  /// What LLVM's own code shows: first in the engine's build, and then in others. Where there is
  /// any, it alone decides, and all the above is a hint for what to test.
  std::vector<Cause> causes;

  /// If the case was then made ordinary: its `shapeKey`, so that the stored case has the same id.
  std::string ordinaryKey;

  // The rest is no part of the key.
  /// Whether reduction had to leave a vector of one lane, and one of an odd size.
  bool needsOneLane = false;
  bool needsOddLanes = false;
  /// How far beyond the shape's own types the bug is known to reach.
  uint8_t widestBits = 0;
  bool reachesVectors = false;
  bool isReachMeasured = false;

  /// The ops or the message, in short: "udiv i8 const, icmp signed i8".
  std::string summary() const;
  /// One line with all that tells buckets apart, the same on every machine. Hash it for an id.
  std::string key() const;
  /// Likewise, as if there were no causes.
  std::string shapeKey() const;
  /// As if the bug showed in every wider type, and in vectors.
  BugSignature atAnyWidth() const;
};

/// `culprit` is `Blame::culprit`.
BugSignature signatureOf(const oracle::Case &reduced, const oracle::Disagreement &disagreement,
                         std::string_view culprit);

/// Whether a reduced case shows a bucket's bug. This alone decides so, within a run, in a merge and
/// for known findings. If both have causes, those must be the same. Otherwise they must fail alike
/// at some level of one engine, with the same blame, and the case must have all that the bucket
/// needs, with at most an op or two around it. A crash at the same place needs no more.
bool isSameBug(const BugSignature &reduced, const BugSignature &bucket);

/// Finds the signature's `constant`, in a few probes.
void measureConstant(BugSignature &bucket, const oracle::Case &subject,
                     const oracle::Disagreement &disagreement, oracle::Prober &prober);

/// Reduction narrows types, so a bucket's shape understates where its bug shows. This widens the
/// reduced case again, in about five probes, so that the three functions below cover it all.
void measureReach(BugSignature &bucket, const oracle::Case &subject,
                  const oracle::Disagreement &disagreement, oracle::Prober &prober);

/// A hint for what to test, without a probe: whether an unreduced failure has the bucket's engine,
/// kind and message, and its place or its ops.
bool mayRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
               const BugSignature &bucket);

/// `mayRepeat`, and in at most two probes: the suspect instructions fail on their own with the
/// values that they had, and the failing call passes without them. False means "reduce it".
bool confirmRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                   const BugSignature &bucket, oracle::Prober &prober);

/// The case with the bucket's ops replaced by their values, which shows what else is wrong in it.
/// Nothing if it has none of them, or no defined call is left.
std::optional<oracle::Case> withoutSuspects(const oracle::Case &subject,
                                            const oracle::Disagreement &disagreement,
                                            const BugSignature &bucket, oracle::Prober &prober);

/// The failing call, with only what it leads to.
oracle::Case failingPart(oracle::Case subject, const oracle::Disagreement &disagreement);

enum class Berth : bool { Narrow, Wide };

/// What a generator must leave out so as not to meet the bug. Empty if nothing would help. A wide
/// berth takes in all of its ops, at every width.
generators::Profile profileAvoiding(const BugSignature &bucket, Berth berth = Berth::Narrow);

} // namespace lockstep::fuzz
