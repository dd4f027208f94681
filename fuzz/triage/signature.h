#pragma once

#include "fuzz/reduce/features.h"
#include "generators/generator.h"
#include "oracle/case/case.h"
#include "oracle/judge/check.h"
#include "oracle/worker/prober.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// What tells one bug from another. It is never stored: `signatureOf` makes it again from a
/// finding's case, kind, message and blame.
struct BugSignature {
  std::string engine;
  oracle::FindingKind kind = oracle::FindingKind::WrongCode;
  std::string culprit;
  /// What a crashing compiler said, normalised. Where there is one, it stands in for the shape.
  std::string message;
  /// Sorted. Empty when the case has too many different ops for any of them to be suspected.
  std::vector<Feature> shape;

  /// How far beyond the shape's own types the bug is known to reach. No part of the key.
  uint8_t widestBits = 0;
  bool reachesVectors = false;

  /// The ops or the message, for a title: "udiv i8 const, icmp signed i8".
  std::string summary() const;
  /// One line with all that tells buckets apart, the same on every machine. Hash it for an id.
  std::string key() const;
};

/// `culprit` is `Blame::culprit`.
BugSignature signatureOf(const oracle::Case &reduced, const oracle::Disagreement &disagreement,
                         std::string_view culprit);

/// Whether a reduced case counts towards a bucket: true for equal keys, and for a shape that is the
/// bucket's with an op or two around it, if that fails alike or crashes the compiler. For a known
/// finding, make `bucket` with the engine at hand.
bool belongsTo(const BugSignature &reduced, const BugSignature &bucket);

/// Reduction narrows types, so a bucket's shape understates where its bug shows. This widens the
/// reduced case again, in about five probes, so that the three functions below cover it all.
void measureReach(BugSignature &bucket, const oracle::Case &reduced,
                  const oracle::Disagreement &disagreement, oracle::Prober &prober);

/// Without a probe: whether an unreduced failure has the bucket's engine and kind, and its message
/// or its ops.
bool mayRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
               const BugSignature &bucket);

/// `mayRepeat`, and in at most two probes: the suspect instructions fail on their own with the
/// values that they had, and the failing call passes without them. False means "reduce it".
bool confirmRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                   const BugSignature &bucket, oracle::Prober &prober);

/// What a generator must leave out so as not to meet the bug. Empty if nothing would help.
generators::Profile profileAvoiding(const BugSignature &bucket);

} // namespace lockstep::fuzz
