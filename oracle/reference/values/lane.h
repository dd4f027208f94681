#pragma once

#include "backend/ir/bits.h"
#include "oracle/reference/values/value.h"
#include "oracle/reference/values/value_type.h"

#include <array>
#include <cstring>

// Making lanes, and weakening what is known of them.
namespace lockstep::oracle {

inline Lane exactLane(Bits bits) { return {.bits = bits}; }

/// As assigning `exactLane`, in whole stores: a lane that is copied soon after it was written in
/// pieces stalls the processor.
inline void setExact(Lane &lane, Bits bits) {
  using Halves = uint64_t __attribute__((vector_size(sizeof(Bits))));
  const Halves halves{static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64U)};
  std::memset(static_cast<void *>(&lane), 0, sizeof lane);
  std::memcpy(&lane.bits, &halves, sizeof halves);
}

inline Lane poisonLane(Doubt doubt = Doubt::None) { return {.poison = true, .doubt = doubt}; }

inline Lane unspecifiedLane(unsigned width, Doubt doubt = Doubt::None) {
  return {.unspecified = ir::lowMask(width), .doubt = doubt};
}

inline Bits knownOnes(const Lane &lane) { return lane.bits & ~lane.unspecified; }
inline Bits possibleOnes(const Lane &lane) { return lane.bits | lane.unspecified; }

/// A NaN that an op gives is quiet, unless an operand signals: then it may be passed on unchanged.
Lane computedNan(ValueType type, bool maySignal);

/// The lane as a number, without its object. Of an address, only alignment is then known.
Lane asNumber(const Lane &lane, unsigned width);

/// What holds of a value that may be either of two.
Lane eitherOf(const Lane &one, const Lane &other, ValueType type);

/// The `size` bits from bit `start` on, of elements that are `width` bits wide and packed.
Lane gatherBits(const Lane *lanes, unsigned width, unsigned start, unsigned size);

/// An integer is poison as a whole, so one limb that is makes them all so.
void spreadPoison(Lane *lanes, ValueType type);

/// On a big-endian target, the first element of a vector is its most significant.
void reverseElements(Lane *lanes, ValueType type);

/// The least and greatest patterns that a number may have, unsigned and signed.
std::array<Bits, 4> extremes(const Lane &number, unsigned width);

/// Whether a float, exact or not, is a NaN under every correct compiler.
bool isCertainNan(const Lane &lane, ValueType type);

/// Makes `anyNan` agree with the rest of a lane that now has `type`.
void classifyNan(Lane &lane, ValueType type);

} // namespace lockstep::oracle
