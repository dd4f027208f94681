#include "generators/values/domain.h"

#include "backend/ir/bits.h"

namespace lockstep::generators {

Bits Domain::fit(Type type, Bits bits) const {
  const Bits mask = ir::lowMask(lowBits != 0 ? lowBits : type.bits());
  const Bits low = bits & mask;
  switch (kind) {
  case Kind::Any:
    break;
  case Kind::Below:
    return (bits & ~mask) | ((((low + addend) & mask) % bound / step * step - addend) & mask);
  case Kind::NonZero:
    return low == 0 ? bits | 1 : bits;
  }
  return bits;
}

} // namespace lockstep::generators
