// Integer ops on operands with unspecified bits. Each such bit is taken to vary on its own and at
// each use, as those of undef do, unless both operands come from one frozen value.

#include "backend/ir/bits.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

using ir::lowMask;

/// Whether `test` holds for the result of every pair of extreme operands. Flags and orderings are
/// monotonic, so it then holds for all that lies between.
template <typename Test>
bool atAllExtremes(const Computation &computation, const Lane &a, const Lane &b, Test test) {
  for (const Bits left : extremes(a, computation.width())) {
    for (const Bits right : extremes(b, computation.width())) {
      if (!test(computeExactIntegers(computation, left, right, 0).first)) {
        return false;
      }
    }
  }
  return true;
}

bool isShift(Operation op) {
  return op == Operation::Shl || op == Operation::LShr || op == Operation::AShr;
}

bool mayBePoison(const Computation &computation, const Lane &a, const Lane &b) {
  if (computation.op == Operation::UDiv || computation.op == Operation::SDiv) {
    return computation.has(kExact);
  }
  if (computation.flags == kNoFlags && !isShift(computation.op)) {
    return false;
  }
  return !atAllExtremes(computation, a, b, [](const Lane &result) { return !result.poison; });
}

bool certainlyDiffer(const Lane &a, const Lane &b) {
  const auto setOnlyIn = [](const Lane &one, const Lane &other) {
    return one.setBelow != 0 && (possibleOnes(other) & lowMask(one.setBelow)) == 0;
  };
  return ((a.bits ^ b.bits) & ~(a.unspecified | b.unspecified)) != 0 || setOnlyIn(a, b) ||
         setOnlyIn(b, a);
}

Lane compare(const Computation &computation, const Lane &a, const Lane &b) {
  if (computation.predicate == Predicate::Eq || computation.predicate == Predicate::Ne) {
    return certainlyDiffer(a, b) ? exactLane(computation.predicate == Predicate::Ne)
                                 : unspecifiedLane(1);
  }
  for (const bool answer : {false, true}) {
    if (atAllExtremes(computation, a, b, [&](const Lane &lane) { return lane.bits == answer; })) {
      return exactLane(answer);
    }
  }
  return unspecifiedLane(1);
}

/// The bits of the result that may vary. `apply` is the op without its flags.
template <typename Apply>
Bits openBits(const Computation &computation, const LaneInputs &inputs, Apply apply) {
  const auto &[a, b, c] = inputs;
  const Bits either = a.unspecified | b.unspecified;
  const Bits all = lowMask(computation.result.bits());
  switch (computation.op) {
  case Operation::And:
    return either & possibleOnes(a) & possibleOnes(b);
  case Operation::Or:
    return either & ~knownOnes(a) & ~knownOnes(b);
  case Operation::Xor:
    return either;
  // A carry is known where it is the same for the least and the greatest result.
  case Operation::Add:
    return either | (apply(knownOnes(a), knownOnes(b)) ^ apply(possibleOnes(a), possibleOnes(b)));
  case Operation::Sub:
    return either | (apply(knownOnes(a), possibleOnes(b)) ^ apply(possibleOnes(a), knownOnes(b)));
  case Operation::Mul:
    return possibleOnes(a) == 0 || possibleOnes(b) == 0 ? 0 : (either | -either) & all;
  case Operation::URem:
    return b.isExact() && b.bits == 1 ? 0 : all;
  // These only move bits, so they move the mask too.
  case Operation::Shl:
  case Operation::LShr:
  case Operation::AShr:
    return b.unspecified == 0 ? apply(a.unspecified, b.bits) : all;
  case Operation::FShl:
  case Operation::FShr:
    return c.unspecified == 0 ? apply(a.unspecified, b.unspecified) : all;
  case Operation::BSwap:
  case Operation::BitReverse:
  case Operation::Trunc:
  case Operation::ZExt:
  case Operation::SExt:
  case Operation::PtrToInt:
  case Operation::IntToPtr:
    return apply(a.unspecified, 0);
  default:
    return all;
  }
}

/// Carries `setBelow` through the ops that tests for NaN are made of.
unsigned setBelow(const Computation &computation, const Lane &a, const Lane &b) {
  const auto keptBy = [](const Lane &lane, const Lane &mask) -> unsigned {
    return (possibleOnes(lane) & lowMask(lane.setBelow) & ~knownOnes(mask)) == 0 ? lane.setBelow
                                                                                 : 0;
  };
  switch (computation.op) {
  case Operation::And:
    return std::max(keptBy(a, b), keptBy(b, a));
  case Operation::Or:
    return std::max(a.setBelow, b.setBelow);
  case Operation::Shl:
    return a.setBelow != 0 && b.unspecified == 0 ? a.setBelow + static_cast<unsigned>(b.bits) : 0;
  case Operation::Trunc:
  case Operation::ZExt:
  case Operation::SExt:
    return a.setBelow;
  default:
    return 0;
  }
}

/// Of two lanes that are one unknown number plus two known ones.
std::optional<Lane> onOneUnknown(const Computation &computation, const Lane &a, const Lane &b) {
  const bool same = a.bits == b.bits;
  const bool isEquality =
      computation.predicate == Predicate::Eq || computation.predicate == Predicate::Ne;
  const auto onSamples = [&] { return computeExactIntegers(computation, a.bits, b.bits, 0).first; };
  switch (computation.op) {
  case Operation::Sub:
    return same || computation.flags == kNoFlags ? std::optional(onSamples()) : std::nullopt;
  case Operation::ICmp:
    return same || (isEquality && computation.flags == kNoFlags) ? std::optional(onSamples())
                                                                 : std::nullopt;
  case Operation::Xor:
  case Operation::USubSat:
  case Operation::SSubSat:
    return same ? std::optional(onSamples()) : std::nullopt;
  case Operation::And:
  case Operation::Or:
  case Operation::SMin:
  case Operation::SMax:
  case Operation::UMin:
  case Operation::UMax:
    return same && computation.flags == kNoFlags ? std::optional(a) : std::nullopt;
  default:
    return std::nullopt;
  }
}

/// Adding a known number keeps a lane with the frozen value that it comes from.
uint32_t frozenOrigin(Operation op, const Lane &a, const Lane &b) {
  if ((op == Operation::Add || op == Operation::Sub) && b.isExact()) {
    return a.tag;
  }
  return op == Operation::Add && a.isExact() ? b.tag : 0;
}

} // namespace

LaneResults computePartialIntegers(const Computation &computation, const LaneInputs &inputs) {
  const auto &[a, b, c] = inputs;
  if (a.tag != 0 && a.tag == b.tag) {
    if (const std::optional<Lane> result = onOneUnknown(computation, a, b)) {
      return {*result};
    }
  }
  if (mayBePoison(computation, a, b)) {
    return {poisonLane()};
  }
  if (computation.op == Operation::ICmp) {
    return {compare(computation, a, b)};
  }
  Computation bare = computation;
  bare.flags = kNoFlags;
  const auto apply = [&](Bits left, Bits right) {
    return computeExactIntegers(bare, left, right, c.bits).first.bits;
  };
  Lane result{.bits = apply(a.bits, b.bits), .unspecified = openBits(computation, inputs, apply)};
  result.tag = frozenOrigin(computation.op, a, b);
  const unsigned below = setBelow(computation, a, b);
  if (result.unspecified != 0 && below <= computation.result.bits()) {
    result.setBelow = static_cast<uint8_t>(below);
  }
  return {result, unspecifiedLane(1)};
}

} // namespace lockstep::oracle
