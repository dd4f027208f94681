#pragma once

#include <lockstep/type.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lockstep::codegen::legalizer {

/// The functions of this library that legalised code calls. runtime.cpp has their signatures.
enum class Helper : uint8_t {
  UDiv128,
  SDiv128,
  URem128,
  SRem128,
  Signed128ToF32,
  Signed128ToF64,
  Unsigned128ToF32,
  Unsigned128ToF64,
  F64To128,
  F64ToF16,
  FRem,
  FmaF32,
  FmaF64,
  Ldexp,
  Frexp,
  MemMove,
  MemSet,
  AtomicLoad128,
  CmpXchg128,
};
inline constexpr size_t kHelperCount = static_cast<size_t>(Helper::CmpXchg128) + 1;

std::string_view nameOf(Helper helper);

/// Returned in two registers, like the two results of a function of the IR.
struct Decomposed {
  double fraction;
  int exponent;
};

// The helpers that no other library has, under the names by which an object file calls them.
extern "C" {
Bits lockstep_f64_to_i128(double x);
uint16_t lockstep_f64_to_f16(double x);
Decomposed lockstep_frexp(double x);
// The target defines these two. The second returns the old value.
Bits lockstep_load_i128(Bits *cell);
Bits lockstep_cmpxchg_i128(Bits *cell, Bits expected, Bits replacement);
}

} // namespace lockstep::codegen::legalizer
