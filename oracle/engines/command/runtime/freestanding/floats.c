/* The names by which compiled code asks for that arithmetic. A format goes by GCC's mode: hf, bf,
 * sf, df, xf and tf. */

#define FORMAT(mode, type, bits_type, fraction_bits, exponent_bits)                                \
  typedef type mode##_type;                                                                        \
  SHARED number from_##mode(type x) {                                                              \
    return unpack(__builtin_bit_cast(bits_type, x), (format){fraction_bits, exponent_bits});       \
  }                                                                                                \
  SHARED type to_##mode(number x) {                                                                \
    return __builtin_bit_cast(type, (bits_type)pack(x, (format){fraction_bits, exponent_bits}));   \
  }

#define CONVERSION(name, from, to)                                                                 \
  to##_type name(from##_type x) { return to_##to(from_##from(x)); }

#define BOTH_WAYS(narrow, wide)                                                                    \
  CONVERSION(__extend##narrow##wide##2, narrow, wide)                                              \
  CONVERSION(__trunc##wide##narrow##2, wide, narrow)

#define WITH_INTEGER(mode, width, signed_type, unsigned_type)                                      \
  mode##_type __float##width##mode(signed_type x) { return to_##mode(from_signed(x)); }            \
  mode##_type __floatun##width##mode(unsigned_type x) { return to_##mode(from_unsigned(x)); }      \
  signed_type __fix##mode##width(mode##_type x) { return to_integer(from_##mode(x)); }             \
  unsigned_type __fixuns##mode##width(mode##_type x) { return to_integer(from_##mode(x)); }

#define WITH_INTEGERS(mode)                                                                        \
  WITH_INTEGER(mode, si, int, u32)                                                                 \
  WITH_INTEGER(mode, di, i64, u64)                                                                 \
  WITH_INTEGER(mode, ti, i128, u128)

#define UNARY(mode, name, result)                                                                  \
  mode##_type name(mode##_type first) {                                                            \
    number x = from_##mode(first);                                                                 \
    return to_##mode(result);                                                                      \
  }

#define BINARY(mode, type, name, result)                                                           \
  type name(mode##_type first, mode##_type second) {                                               \
    number x = from_##mode(first);                                                                 \
    number y = from_##mode(second);                                                                \
    return result;                                                                                 \
  }

#define ARITHMETIC(prefix, mode)                                                                   \
  BINARY(mode, mode##_type, prefix##add##mode##3, to_##mode(sum(x, y)))                            \
  BINARY(mode, mode##_type, prefix##sub##mode##3, to_##mode(sum(x, negated(y))))                   \
  BINARY(mode, mode##_type, prefix##mul##mode##3, to_##mode(product(x, y)))                        \
  BINARY(mode, mode##_type, prefix##div##mode##3, to_##mode(quotient(x, y)))

/* What a comparison gives for a NaN makes it false. */
#define COMPARISONS(mode)                                                                          \
  BINARY(mode, comparison, __eq##mode##2, order(x, y, 1))                                          \
  BINARY(mode, comparison, __ne##mode##2, order(x, y, 1))                                          \
  BINARY(mode, comparison, __lt##mode##2, order(x, y, 1))                                          \
  BINARY(mode, comparison, __le##mode##2, order(x, y, 1))                                          \
  BINARY(mode, comparison, __gt##mode##2, order(x, y, -1))                                         \
  BINARY(mode, comparison, __ge##mode##2, order(x, y, -1))                                         \
  BINARY(mode, comparison, __unord##mode##2, either_is_nan(x, y))
typedef long comparison;

#define ROUNDED(mode, type, name, way)                                                             \
  type name(mode##_type x) { return to_integer(whole(from_##mode(x), way)); }

#define LIBRARY(mode, suffix)                                                                      \
  UNARY(mode, trunc##suffix, whole(x, TO_ZERO))                                                    \
  UNARY(mode, floor##suffix, whole(x, DOWN))                                                       \
  UNARY(mode, ceil##suffix, whole(x, UP))                                                          \
  UNARY(mode, round##suffix, whole(x, TIES_AWAY))                                                  \
  UNARY(mode, roundeven##suffix, whole(x, TIES_TO_EVEN))                                           \
  UNARY(mode, rint##suffix, whole(x, TIES_TO_EVEN))                                                \
  UNARY(mode, nearbyint##suffix, whole(x, TIES_TO_EVEN))                                           \
  ROUNDED(mode, long, lrint##suffix, TIES_TO_EVEN)                                                 \
  ROUNDED(mode, i64, llrint##suffix, TIES_TO_EVEN)                                                 \
  ROUNDED(mode, long, lround##suffix, TIES_AWAY)                                                   \
  ROUNDED(mode, i64, llround##suffix, TIES_AWAY)                                                   \
  UNARY(mode, sqrt##suffix, root(x))                                                               \
  BINARY(mode, mode##_type, fmod##suffix, to_##mode(modulo(x, y)))                                 \
  BINARY(mode, mode##_type, fmin##suffix, to_##mode(extreme(x, y, -1)))                            \
  BINARY(mode, mode##_type, fmax##suffix, to_##mode(extreme(x, y, 1)))                             \
  mode##_type ldexp##suffix(mode##_type x, int count) {                                            \
    return to_##mode(times_power_of_two(from_##mode(x), count));                                   \
  }                                                                                                \
  mode##_type frexp##suffix(mode##_type x, int *exponent) {                                        \
    return to_##mode(fraction_of(from_##mode(x), exponent));                                       \
  }

/* Only for the formats whose products fit the digits of a number. */
#define FUSED(mode, name)                                                                          \
  mode##_type name(mode##_type x, mode##_type y, mode##_type z) {                                  \
    return to_##mode(sum(product(from_##mode(x), from_##mode(y)), from_##mode(z)));                \
  }

FORMAT(sf, float, u32, 23, 8)
FORMAT(df, double, u64, 52, 11)
WITH_INTEGERS(sf)
WITH_INTEGERS(df)
LIBRARY(sf, f)
LIBRARY(df, )
FUSED(sf, fmaf)
FUSED(df, fma)

/* Some targets pass 16-bit floats as integers. */
#if defined __i386__ || defined __aarch64__ || defined __riscv || defined __loongarch__ ||         \
    defined __s390x__
typedef _Float16 short_float;
#else
typedef unsigned short short_float;
#endif
/* Arm's helpers for a half are older than its registers for one, but not those for a bfloat. */
#ifdef __arm__
typedef _Float16 brain_float;
#else
typedef short_float brain_float;
#endif
FORMAT(hf, short_float, unsigned short, 10, 5)
FORMAT(bf, brain_float, unsigned short, 7, 8)
FORMAT(half_bits, unsigned short, unsigned short, 10, 5)

/* For a code generator that passes them otherwise than clang does here. */
#ifdef WITHOUT_HALF
#define WITH_HALF(mode)
#else
#define WITH_HALF(mode) BOTH_WAYS(hf, mode)
WITH_INTEGER(hf, ti, i128, u128)
CONVERSION(__truncsfbf2, sf, bf)
CONVERSION(__truncdfbf2, df, bf)
#endif
WITH_HALF(sf)
WITH_HALF(df)

#ifdef __arm__
/* These take floats in integer registers, whatever the rest of the program does. */
#define SOFT __attribute__((pcs("aapcs")))
#define EABI_WITH_LONG(letter, mode)                                                               \
  SOFT mode##_type __aeabi_l2##letter(i64 x) { return __floatdi##mode(x); }                        \
  SOFT mode##_type __aeabi_ul2##letter(u64 x) { return __floatundi##mode(x); }                     \
  SOFT i64 __aeabi_##letter##2lz(mode##_type x) { return __fix##mode##di(x); }                     \
  SOFT u64 __aeabi_##letter##2ulz(mode##_type x) { return __fixuns##mode##di(x); }
EABI_WITH_LONG(f, sf)
EABI_WITH_LONG(d, df)
SOFT CONVERSION(__aeabi_d2h, df, hf)
#else
#define SOFT
#endif
SOFT CONVERSION(__gnu_h2f_ieee, half_bits, sf)
SOFT CONVERSION(__gnu_f2h_ieee, sf, half_bits)

#ifdef __hexagon__
    ARITHMETIC(__hexagon_, sf) ARITHMETIC(__hexagon_, df) UNARY(sf, __hexagon_sqrtf, root(x))
        UNARY(df, __hexagon_sqrt, root(x))
#endif

#define QUAD(mode, type, suffix)                                                                   \
  FORMAT(mode, type, u128, 112, 15)                                                                \
  ARITHMETIC(__, mode)                                                                             \
  COMPARISONS(mode)                                                                                \
  WITH_INTEGERS(mode)                                                                              \
  WITH_HALF(mode)                                                                                  \
  BOTH_WAYS(sf, mode)                                                                              \
  BOTH_WAYS(df, mode)                                                                              \
  LIBRARY(mode, suffix)

#if __LDBL_MANT_DIG__ == 113
            QUAD(tf, long double, l)
#elif defined __powerpc64__ && defined __FLOAT128__
    QUAD(kf, __float128, f128)
#endif

#ifdef __i386__
    /* The x87's format spells out the highest digit, which the others imply. */
    typedef long double xf_type;
typedef union {
  long double value;
  struct {
    u64 digits;
    unsigned short sign_and_field;
  };
} extended;

SHARED number from_xf(long double x) {
  extended parts = {x};
  return unpack((u128)parts.sign_and_field << 63 | parts.digits << 1 >> 1, (format){63, 15});
}

SHARED long double to_xf(number x) {
  u128 bits = pack(x, (format){63, 15});
  extended parts = {.sign_and_field = (unsigned short)(bits >> 63)};
  parts.digits = (u64)bits << 1 >> 1 | (u64)((parts.sign_and_field & 0x7fff) != 0) << 63;
  return parts.value;
}

WITH_INTEGER(xf, ti, i128, u128)
WITH_HALF(xf)
LIBRARY(xf, l)
#endif
