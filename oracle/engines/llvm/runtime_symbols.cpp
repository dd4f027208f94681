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
