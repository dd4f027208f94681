#pragma once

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

} // namespace lockstep::codegen::legalizer
