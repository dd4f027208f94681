#include "oracle/engines/llvm/runtime_symbols.h"

#include <unordered_map>

// clang-format off
#define LOCKSTEP_RUNTIME_SYMBOLS(X)                                                                \
  /* The compiler's runtime: i128 and half. */                                                     \
  X(__divti3) X(__udivti3) X(__modti3) X(__umodti3) X(__multi3)                                    \
  X(__ashlti3) X(__ashrti3) X(__lshrti3)                                                           \
  X(__fixhfti) X(__fixsfti) X(__fixdfti) X(__fixunshfti) X(__fixunssfti) X(__fixunsdfti)           \
  X(__floattihf) X(__floattisf) X(__floattidf) X(__floatuntihf) X(__floatuntisf) X(__floatuntidf)  \
  X(__extendhfsf2) X(__extendhfdf2) X(__truncsfhf2) X(__truncdfhf2)                                \
  /* The same for fp128 and x86_fp80, and what landing pads and stack guards call. */              \
  X(__addtf3) X(__subtf3) X(__multf3) X(__divtf3) X(__eqtf2) X(__netf2) X(__lttf2) X(__letf2)      \
  X(__gttf2) X(__getf2) X(__unordtf2) X(__extendhftf2) X(__extendsftf2) X(__extenddftf2)           \
  X(__extendxftf2) X(__trunctfhf2) X(__trunctfsf2) X(__trunctfdf2) X(__trunctfxf2)                 \
  X(__fixtfsi) X(__fixtfdi) X(__fixtfti) X(__fixunstfsi) X(__fixunstfdi) X(__fixunstfti)           \
  X(__floatsitf) X(__floatditf) X(__floattitf) X(__floatunsitf) X(__floatunditf) X(__floatuntitf)  \
  X(__extendhfxf2) X(__truncxfhf2) X(__fixxfti) X(__fixunsxfti) X(__floattixf) X(__floatuntixf)    \
  X(_Unwind_Resume) X(__stack_chk_fail)                                                            \
  /* libatomic, for 128 bits on a CPU without cmpxchg16b. */                                       \
  X(__atomic_load) X(__atomic_store) X(__atomic_exchange) X(__atomic_compare_exchange)             \
  X(__atomic_load_16) X(__atomic_store_16) X(__atomic_exchange_16)                                 \
  X(__atomic_compare_exchange_16) X(__atomic_fetch_add_16) X(__atomic_fetch_sub_16)                \
  X(__atomic_fetch_and_16) X(__atomic_fetch_nand_16) X(__atomic_fetch_or_16)                       \
  X(__atomic_fetch_xor_16)                                                                         \
  /* The part of libm whose results IEEE 754 fixes. */                                             \
  X(ceil) X(ceilf) X(floor) X(floorf) X(trunc) X(truncf) X(round) X(roundf)                        \
  X(roundeven) X(roundevenf) X(rint) X(rintf) X(nearbyint) X(nearbyintf)                           \
  X(fma) X(fmaf) X(fmod) X(fmodf) X(sqrt) X(sqrtf) X(fmin) X(fminf) X(fmax) X(fmaxf)               \
  X(ldexp) X(ldexpf) X(frexp) X(frexpf)                                                            \
  X(lrint) X(lrintf) X(lrintl) X(llrint) X(llrintf) X(llrintl)                                     \
  X(lround) X(lroundf) X(lroundl) X(llround) X(llroundf) X(llroundl)                               \
  X(ceill) X(floorl) X(truncl) X(roundl) X(roundevenl) X(rintl) X(nearbyintl) X(fmal) X(fmodl)     \
  X(sqrtl) X(fminl) X(fmaxl) X(ldexpl) X(frexpl)                                                   \
  /* What the optimiser makes of loops and of calls to other string functions. */                  \
  X(memcpy) X(memmove) X(memset) X(memcmp) X(bcmp) X(memchr) X(memrchr)                            \
  X(strlen) X(wcslen) X(strchr) X(strcmp) X(strncmp) X(strcpy) X(stpcpy)
// clang-format on

// Only their addresses are taken, so each is declared by its symbol, whatever its real type.
#define LOCKSTEP_DECLARE(name) extern "C" void lockstep_runtime_##name() __asm__(#name);
LOCKSTEP_RUNTIME_SYMBOLS(LOCKSTEP_DECLARE)

namespace lockstep::oracle {

void *findRuntimeSymbol(std::string_view name) {
#define LOCKSTEP_ENTRY(name) {#name, lockstep_runtime_##name},
  static const std::unordered_map<std::string_view, void (*)()> symbols = {
      LOCKSTEP_RUNTIME_SYMBOLS(LOCKSTEP_ENTRY)};
  const auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : reinterpret_cast<void *>(found->second);
}

} // namespace lockstep::oracle
