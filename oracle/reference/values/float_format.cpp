#include "oracle/reference/values/float_format.h"

#include "backend/ir/bits.h"
#include "oracle/reference/values/lane.h"

#include <bit>

namespace lockstep::oracle {

const llvm::fltSemantics &semanticsOf(ValueType type) {
  switch (type.format()) {
  case Format::Half:
    return llvm::APFloat::IEEEhalf();
  case Format::BFloat:
    return llvm::APFloat::BFloat();
  case Format::Single:
    return llvm::APFloat::IEEEsingle();
  case Format::Extended:
    return llvm::APFloat::x87DoubleExtended();
  case Format::Quad:
    return llvm::APFloat::IEEEquad();
  default:
    return llvm::APFloat::IEEEdouble();
  }
}

unsigned mantissaBits(ValueType type) {
  // From `Format::Half` on.
  constexpr std::array<uint8_t, 6> kMantissas{10, 7, 23, 52, 63, 112};
  return kMantissas[std::to_underlying(type.format()) - std::to_underlying(Format::Half)];
}

llvm::APFloat converted(llvm::APFloat value, ValueType type) {
  bool inexact = false;
  value.convert(semanticsOf(type), kNearest, &inexact);
  return value;
}

double toHostDouble(Bits bits, ValueType type) {
  switch (type.format()) {
  case Format::Single:
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  case Format::Double:
    return std::bit_cast<double>(static_cast<uint64_t>(bits));
  case Format::Half:
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  default:
    return converted(toApFloat(bits, type), kF64).convertToDouble();
  }
}

Bits fromHostDouble(double value, ValueType type) {
  switch (type.format()) {
  case Format::Single:
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  case Format::Double:
    return std::bit_cast<uint64_t>(value);
  default:
    return toBits(converted(llvm::APFloat(value), type));
  }
}

bool isCanonical(Bits bits, ValueType type) {
  if (type.format() != Format::Extended) {
    return true;
  }
  const Bits integerBit = Bits{1} << mantissaBits(type);
  const bool hasExponent = (bits & infinityBits(type) & ~integerBit) != 0;
  return hasExponent == ((bits & integerBit) != 0);
}

llvm::FPClassTest possibleClasses(const Lane &lane, ValueType type) {
  if (isCertainNan(lane, type)) {
    const bool mayBeQuiet = (possibleOnes(lane) & quietBit(type)) != 0;
    const bool maySignal = (knownOnes(lane) & quietBit(type)) == 0;
    return (mayBeQuiet ? llvm::fcQNan : llvm::fcNone) | (maySignal ? llvm::fcSNan : llvm::fcNone);
  }
  const Bits sign = ir::signBit(type.bits());
  const Bits exponent = infinityBits(type);
  if (lane.object != 0 || (lane.unspecified & exponent) != 0 || !isCanonical(lane.bits, type)) {
    return llvm::fcAllFlags;
  }
  if ((lane.bits & exponent) == exponent && (lane.unspecified & ~sign) != 0) {
    return llvm::fcNan | llvm::fcInf;
  }
  const llvm::FPClassTest classes =
      toApFloat(knownOnes(lane), type).classify() | toApFloat(possibleOnes(lane), type).classify();
  return (lane.unspecified & sign) != 0 ? classes | llvm::fneg(classes) : classes;
}

} // namespace lockstep::oracle
