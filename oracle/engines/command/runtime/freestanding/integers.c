/* Integers. None of these uses an operation that it stands for. */

static u128 join(u64 high, u64 low) { return (u128)high << 64 | low; }
static u128 magnitude(i128 x) { return x < 0 ? -(u128)x : (u128)x; }

u128 __ashlti3(u128 x, int count) {
  u64 high = (u64)(x >> 64);
  u64 low = (u64)x;
  int rest = count & 63;
  return count & 64 ? join(low << rest, 0)
                    : join(high << rest | low >> 1 >> (63 - rest), low << rest);
}

u128 __lshrti3(u128 x, int count) {
  u64 high = (u64)(x >> 64);
  u64 low = (u64)x;
  int rest = count & 63;
  return count & 64 ? join(0, high >> rest)
                    : join(high >> rest, low >> rest | high << 1 << (63 - rest));
}

u128 __ashrti3(i128 x, int count) { return x < 0 ? ~__lshrti3(~x, count) : __lshrti3(x, count); }

u128 __multi3(u128 x, u128 y) {
  u128 product = 0;
  for (; y != 0; x <<= 1, y >>= 1) {
    product += y & 1 ? x : 0;
  }
  return product;
}

__attribute__((noinline)) static u128 divide(u128 x, u128 y, u128 *remainder) {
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

__attribute__((noinline)) u128 __udivti3(u128 x, u128 y) { return divide(x, y, &x); }

__attribute__((noinline)) u128 __umodti3(u128 x, u128 y) {
  divide(x, y, &x);
  return x;
}

__attribute__((noinline)) u128 __divti3(i128 x, i128 y) {
  u128 quotient = __udivti3(magnitude(x), magnitude(y));
  return (x < 0) != (y < 0) ? -quotient : quotient;
}

__attribute__((noinline)) u128 __modti3(i128 x, i128 y) {
  u128 remainder = __umodti3(magnitude(x), magnitude(y));
  return x < 0 ? -remainder : remainder;
}

u128 __muloti4(i128 x, i128 y, int *overflow) {
  u128 most = ((u128)-1 >> 1) + ((x < 0) != (y < 0));
  *overflow = y != 0 && magnitude(x) > __udivti3(most, magnitude(y));
  return __multi3(x, y);
}

i64 __mulodi4(i64 x, i64 y, int *overflow) {
  i128 product = __multi3(x, y);
  *overflow = product != (i64)product;
  return (i64)product;
}

#define DIVISIONS(prefix, mode, signed_type, unsigned_type)                                        \
  signed_type prefix##div##mode##3(signed_type x, signed_type y) { return __divti3(x, y); }        \
  signed_type prefix##mod##mode##3(signed_type x, signed_type y) { return __modti3(x, y); }        \
  unsigned_type prefix##udiv##mode##3(unsigned_type x, unsigned_type y) {                          \
    return __udivti3(x, y);                                                                        \
  }                                                                                                \
  unsigned_type prefix##umod##mode##3(unsigned_type x, unsigned_type y) { return __umodti3(x, y); }

#ifdef __hexagon__
DIVISIONS(__hexagon_, si, int, u32)
DIVISIONS(__hexagon_, di, i64, u64)
#else
DIVISIONS(__, si, int, u32)
DIVISIONS(__, di, i64, u64)
#endif

int __clzdi2(u64 x) {
  int count = 64;
  for (volatile u64 rest = x; rest != 0; rest >>= 1) {
    --count;
  }
  return count;
}

int __clzsi2(u32 x) { return __clzdi2(x) - 32; }

/* The CPU that this is built for does these in line, where a smaller one calls them. */
u32 __mulsi3(u32 x, u32 y) { return x * y; }
u64 __muldi3(u64 x, u64 y) { return x * y; }
u64 __ashldi3(u64 x, int count) { return x << (count & 63); }
u64 __lshrdi3(u64 x, int count) { return x >> (count & 63); }
i64 __ashrdi3(i64 x, int count) { return x >> (count & 63); }

#ifdef __arm__
/* The quotient comes back in the first registers, and the remainder in those after them. */
#ifdef __ARMEB__
#define BOTH(type, bits, quotient, remainder) ((type)(quotient) << bits | (remainder))
#else
#define BOTH(type, bits, quotient, remainder) ((type)(remainder) << bits | (quotient))
#endif

int __aeabi_idiv(int x, int y) { return __divsi3(x, y); }
u32 __aeabi_uidiv(u32 x, u32 y) { return __udivsi3(x, y); }
u64 __aeabi_uidivmod(u32 x, u32 y) { return BOTH(u64, 32, __udivsi3(x, y), __umodsi3(x, y)); }
u128 __aeabi_uldivmod(u64 x, u64 y) { return BOTH(u128, 64, __udivdi3(x, y), __umoddi3(x, y)); }

u64 __aeabi_idivmod(int x, int y) {
  return BOTH(u64, 32, (u32)__divsi3(x, y), (u32)__modsi3(x, y));
}

u128 __aeabi_ldivmod(i64 x, i64 y) {
  return BOTH(u128, 64, (u64)__divdi3(x, y), (u64)__moddi3(x, y));
}

u64 __aeabi_lmul(u64 x, u64 y) { return x * y; }
u64 __aeabi_llsl(u64 x, int count) { return __ashldi3(x, count); }
u64 __aeabi_llsr(u64 x, int count) { return __lshrdi3(x, count); }
i64 __aeabi_lasr(i64 x, int count) { return __ashrdi3(x, count); }
#endif
