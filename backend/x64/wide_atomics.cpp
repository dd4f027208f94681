#include "backend/codegen/legalize/runtime.h"
#include "backend/codegen/legalize/types.h"

#include <emmintrin.h>

#include <bit>

namespace lockstep::codegen::legalizer {

Bits lockstep_cmpxchg_i128(Bits *cell, Bits expected, Bits replacement) {
  auto low = static_cast<uint64_t>(expected);
  auto high = static_cast<uint64_t>(expected >> kWordBits);
  asm volatile("lock cmpxchg16b %0"
               : "+m"(*cell), "+a"(low), "+d"(high)
               : "b"(static_cast<uint64_t>(replacement)),
                 "c"(static_cast<uint64_t>(replacement >> kWordBits))
               : "memory", "cc");
  return Bits{high} << kWordBits | low;
}

/// An aligned vector load is atomic on processors with AVX, and unlike cmpxchg16b it can read
/// constant data.
Bits lockstep_load_i128(Bits *cell) {
  if (!__builtin_cpu_supports("avx")) {
    return lockstep_cmpxchg_i128(cell, 0, 0);
  }
  __m128i loaded;
  asm volatile("movdqa %1, %0" : "=x"(loaded) : "m"(*cell) : "memory");
  return std::bit_cast<Bits>(loaded);
}

} // namespace lockstep::codegen::legalizer
