#pragma once

#include "oracle/reference/values/ap_int.h"
#include "oracle/reference/values/value_type.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/FloatingPointMode.h>

// The bit patterns of each float format.
namespace lockstep::oracle {

inline constexpr llvm::RoundingMode kNearest = llvm::RoundingMode::NearestTiesToEven;

const llvm::fltSemantics &semanticsOf(ValueType type);

/// The bits below the exponent, without the integer bit that `x86_fp80` stores.
unsigned mantissaBits(ValueType type);

/// Positive infinity, whose set bits every NaN has too.
inline Bits infinityBits(ValueType type) {
  return (Bits{1} << (type.bits() - 1)) - (Bits{1} << mantissaBits(type));
}
inline Bits quietBit(ValueType type) { return Bits{1} << (mantissaBits(type) - 1); }
inline Bits quietNanBits(ValueType type) { return infinityBits(type) | quietBit(type); }

inline llvm::APFloat toApFloat(Bits bits, ValueType type) {
  return {semanticsOf(type), toApInt(bits, type.bits())};
}
inline Bits toBits(const llvm::APFloat &value) { return toBits(value.bitcastToAPInt()); }

llvm::APFloat converted(llvm::APFloat value, ValueType type);

/// Exact for formats of up to 64 bits.
double toHostDouble(Bits bits, ValueType type);
Bits fromHostDouble(double value, ValueType type);

/// False for the patterns of `x86_fp80` whose integer bit contradicts their exponent.
bool isCanonical(Bits bits, ValueType type);

/// Every class that a float may be in.
llvm::FPClassTest possibleClasses(const Lane &lane, ValueType type);

} // namespace lockstep::oracle
