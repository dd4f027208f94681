#pragma once

#include "oracle/case/case.h"

#include <cstdint>

namespace lockstep::generators {

/// Which property of a number is kept when its width changes.
enum class Carry : uint8_t {
  LowBits,  ///< truncated or sign-extended; a float is rounded
  Landmark, ///< the same distance from the nearest of 0, the sign bit and the width itself
  HighBits, ///< shifted, so that it overflows and compares as before
  Unsigned, ///< truncated or zero-extended
};

/// Replaces one lane type, or one lane count, throughout a case.
struct Retyping {
  /// Void to leave lane types alone.
  Type fromElement;
  Type toElement;
  /// 0 stands for scalars. Equal counts leave lanes alone.
  unsigned fromLanes = 0;
  unsigned toLanes = 0;
  /// The old lane that becomes lane 0. Lanes wrap around.
  unsigned firstLane = 0;

  Type apply(Type type) const;
  oracle::Datum apply(const oracle::Datum &datum, Carry carry) const;
};

/// Retypes the instructions, constants and signatures of defined functions. Casts and lane ops that
/// have nothing left to do are dropped. The result need not be valid, so verify it.
Module retype(const Module &module, const Retyping &retyping, Carry constants);

} // namespace lockstep::generators
