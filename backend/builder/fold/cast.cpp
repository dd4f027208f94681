#include "backend/builder/fold/fold.h"
#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

#include <cmath>

namespace lockstep::builder {
namespace {

template <typename Number> Bits integerToFloat(Type to, Number x) {
  // Through a double, a float would be rounded twice. What a double cannot hold overflows a half.
  return ir::fromDouble(to, to == kF32 ? static_cast<float>(x) : static_cast<double>(x));
}

Bits floatToSigned(double x, unsigned width) {
  const double limit = std::ldexp(1.0, static_cast<int>(width - 1));
  if (std::isnan(x)) {
    return 0;
  }
  if (x >= limit) {
    return ir::signBit(width) - 1;
  }
  return x <= -limit ? ir::signBit(width) : static_cast<Bits>(static_cast<ir::SignedBits>(x));
}

Bits floatToUnsigned(double x, unsigned width) {
  if (std::isnan(x) || x <= 0) {
    return 0;
  }
  return x >= std::ldexp(1.0, static_cast<int>(width)) ? ir::lowMask(width) : static_cast<Bits>(x);
}

} // namespace

Bits foldCast(Op op, Type from, Type to, Bits x) {
  switch (op) {
  case Op::SExt:
    return ir::asSigned(x, from.bits());
  case Op::FPTrunc:
  case Op::FPExt:
    return ir::fromDouble(to, ir::toDouble(from, x));
  // Out of range the plain conversions are poison, for which the saturated result may stand.
  case Op::FPToSI:
  case Op::FPToSISat:
    return floatToSigned(ir::toDouble(from, x), to.bits());
  case Op::FPToUI:
  case Op::FPToUISat:
    return floatToUnsigned(ir::toDouble(from, x), to.bits());
  case Op::SIToFP:
    return integerToFloat(to, ir::asSigned(x, from.bits()));
  case Op::UIToFP:
    return integerToFloat(to, x);
  default:
    return x;
  }
}

} // namespace lockstep::builder
