/* What a Linux program needs on a target with no C library: a start, two system calls, and the
 * helpers that LLVM's code calls. A case that needs any other is unsupported. */

typedef unsigned long word;
typedef unsigned char byte;
typedef unsigned __int128 u128;
typedef __int128 i128;

/* System calls. The target's start stub, above, defines this function and the numbers READ, WRITE
 * and EXIT. */

long lockstep_system_call(long first, const void *second, word third, long number);

long read(int descriptor, void *bytes, word size) {
  return lockstep_system_call(descriptor, bytes, size, READ);
}

long write(int descriptor, const void *bytes, word size) {
  return lockstep_system_call(descriptor, bytes, size, WRITE);
}

/* A case keeps its own main, and has this beside it. A reproducer has only main. */
__attribute__((weak)) int main(void);
__attribute__((weak)) int lockstep_main(void) { return main(); }

void _start(void) { lockstep_system_call(lockstep_main(), 0, 0, EXIT); }

/* Memory. */

void *memmove(void *to, const void *from, word size) {
  for (word step = 0; step < size; ++step) {
    word index = (word)to < (word)from ? step : size - 1 - step;
    ((byte *)to)[index] = ((const byte *)from)[index];
  }
  return to;
}

void *memcpy(void *to, const void *from, word size) { return memmove(to, from, size); }

void *memset(void *to, int value, word size) {
  for (word index = 0; index < size; ++index) {
    ((byte *)to)[index] = (byte)value;
  }
  return to;
}

int memcmp(const void *one, const void *other, word size) {
  int difference = 0;
  for (word index = 0; index < size && difference == 0; ++index) {
    difference = ((const byte *)one)[index] - ((const byte *)other)[index];
  }
  return difference;
}

int bcmp(const void *one, const void *other, word size) { return memcmp(one, other, size); }

/* 128-bit integers. */

static u128 magnitude(i128 x) { return x < 0 ? -(u128)x : (u128)x; }

static u128 divide(u128 x, u128 y, u128 *remainder) {
  u128 quotient = 0;
  u128 bit = 1;
  while (y < x && (i128)y > 0) {
    y <<= 1;
    bit <<= 1;
  }
  for (; bit != 0; y >>= 1, bit >>= 1) {
    if (x >= y) {
      x -= y;
      quotient |= bit;
    }
  }
  *remainder = x;
  return quotient;
}

u128 __udivti3(u128 x, u128 y) { return divide(x, y, &x); }

u128 __umodti3(u128 x, u128 y) {
  divide(x, y, &x);
  return x;
}

u128 __divti3(i128 x, i128 y) {
  u128 quotient = __udivti3(magnitude(x), magnitude(y));
  return (x < 0) != (y < 0) ? -quotient : quotient;
}

u128 __modti3(i128 x, i128 y) {
  u128 remainder = __umodti3(magnitude(x), magnitude(y));
  return x < 0 ? -remainder : remainder;
}

/* These targets do each in line, so none calls itself. */
u128 __multi3(u128 x, u128 y) { return x * y; }
u128 __ashlti3(u128 x, int count) { return x << (count & 127); }
u128 __lshrti3(u128 x, int count) { return x >> (count & 127); }
i128 __ashrti3(i128 x, int count) { return x >> (count & 127); }

/* Floats. Each result is exact, or is rounded once. */

enum { BIAS = 1023, FRACTION_BITS = 52 };

static word bits_of(double x) {
  word bits;
  __builtin_memcpy(&bits, &x, sizeof bits);
  return bits;
}

static double power_of_two(int exponent) {
  word bits = (word)(exponent + BIAS) << FRACTION_BITS;
  double x;
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}

static int is_zero_or_not_finite(double x) { return x == 0 || !__builtin_isfinite(x); }

/* Shifts x down to 64 bits. The lowest says whether any were lost, which is all that rounding
 * needs to know of them. */
static word narrow(u128 x, int *shift) {
  for (*shift = 0; x >> 64 != 0; ++*shift) {
    x = x >> 1 | (x & 1);
  }
  return (word)x;
}

double __floatuntidf(u128 x) {
  int shift;
  double rounded = (double)narrow(x, &shift);
  return rounded * power_of_two(shift);
}

float __floatuntisf(u128 x) {
  int shift;
  float rounded = (float)narrow(x, &shift);
  return rounded * (float)power_of_two(shift);
}

double __floattidf(i128 x) { return (x < 0 ? -1 : 1) * __floatuntidf(magnitude(x)); }
float __floattisf(i128 x) { return (x < 0 ? -1 : 1) * __floatuntisf(magnitude(x)); }

u128 __fixunsdfti(double x) {
  if (!(x >= 1 && x < 0x1p128)) {
    return 0;
  }
  word high = (word)(x * 0x1p-64);
  return (u128)high << 64 | (word)(x - (double)high * 0x1p64);
}

u128 __fixdfti(double x) { return x < 0 ? -__fixunsdfti(-x) : __fixunsdfti(x); }
u128 __fixunssfti(float x) { return __fixunsdfti(x); }
u128 __fixsfti(float x) { return __fixdfti(x); }

double trunc(double x) {
  if (x != x) {
    return x + x;
  }
  return __builtin_fabs(x) < 0x1p52 ? __builtin_copysign((double)(long)x, x) : x;
}

double floor(double x) { return trunc(x) > x ? trunc(x) - 1 : trunc(x); }
double ceil(double x) { return trunc(x) < x ? trunc(x) + 1 : trunc(x); }

double round(double x) {
  double whole = trunc(x);
  return __builtin_fabs(x - whole) >= 0.5 ? whole + __builtin_copysign(1, x) : whole;
}

double roundeven(double x) {
  double size = __builtin_fabs(x);
  return size < 0x1p52 ? __builtin_copysign(size + 0x1p52 - 0x1p52, x) : trunc(x);
}

double rint(double x) { return roundeven(x); }
double nearbyint(double x) { return roundeven(x); }

double frexp(double x, int *exponent) {
  *exponent = 0;
  if (is_zero_or_not_finite(x)) {
    return x + x;
  }
  /* Scaled towards 1 first, so that neither x nor the power is subnormal. */
  int first = __builtin_fabs(x) < 1 ? 64 : -64;
  x *= power_of_two(first);
  int rest = (int)(bits_of(x) >> FRACTION_BITS & 0x7ff) - BIAS + 1;
  *exponent = rest - first;
  return x * power_of_two(-rest);
}

double ldexp(double x, int count) {
  int own;
  double fraction = frexp(x, &own);
  long exponent = (long)own + count;
  exponent = exponent > 1100 ? 1100 : exponent < -1100 ? -1100 : exponent;
  /* The first product is exact. */
  return fraction * power_of_two((int)(exponent / 2)) *
         power_of_two((int)(exponent - exponent / 2));
}

double fmod(double x, double y) {
  if (!__builtin_isfinite(x) || y == 0 || y != y) {
    return __builtin_nan("");
  }
  if (__builtin_fabs(x) < __builtin_fabs(y)) {
    return x;
  }
  int high;
  int low;
  word divisor = (word)(frexp(__builtin_fabs(y), &low) * 0x1p53);
  word remainder = (word)(frexp(__builtin_fabs(x), &high) * 0x1p53) % divisor;
  for (; high > low; --high) {
    remainder = remainder * 2 >= divisor ? remainder * 2 - divisor : remainder * 2;
  }
  return __builtin_copysign(ldexp((double)remainder, low - 53), x);
}

double fmin(double x, double y) {
  return y < x || x != x || (x == y && __builtin_signbit(y)) ? y : x;
}
double fmax(double x, double y) {
  return y > x || x != x || (x == y && __builtin_signbit(x)) ? y : x;
}

float fminf(float x, float y) { return (float)fmin(x, y); }
float fmaxf(float x, float y) { return (float)fmax(x, y); }
float truncf(float x) { return (float)trunc(x); }
float floorf(float x) { return (float)floor(x); }
float ceilf(float x) { return (float)ceil(x); }
float roundf(float x) { return (float)round(x); }
float roundevenf(float x) { return (float)roundeven(x); }
float rintf(float x) { return roundevenf(x); }
float nearbyintf(float x) { return roundevenf(x); }
float frexpf(float x, int *exponent) { return (float)frexp(x, exponent); }
float ldexpf(float x, int count) { return (float)ldexp(x, count); }
float fmodf(float x, float y) { return (float)fmod(x, y); }
