/* Floats of any format, computed in integers, so that no result rests on the emulator's floats.
 * Each operation is exact but for a sticky lowest bit, and `pack` rounds once. */

#define SHARED __attribute__((noinline)) static

typedef struct {
  int fraction_bits;
  int exponent_bits;
} format;

enum kind { ZERO, FINITE, INFINITE, NOT_A_NUMBER };
enum { TOP = 126, ROOT_BITS = 120, FARTHEST_EXPONENT = 1 << 16 };

/* A finite one is digits * 2^exponent, and its highest digit is bit TOP. */
typedef struct {
  enum kind kind;
  int negative;
  int exponent;
  u128 digits;
} number;

static const number invalid = {NOT_A_NUMBER};

SHARED u128 shift_sticky(u128 digits, int count) {
  if (count > 127) {
    return digits != 0;
  }
  u128 kept = digits >> count;
  return kept | (kept << count != digits);
}

SHARED number scaled(int negative, u128 digits, int exponent) {
  if (digits >> (TOP + 1) != 0) {
    digits = shift_sticky(digits, 1);
    ++exponent;
  }
  for (int step = 64; step != 0; step /= 2) {
    if (digits >> (TOP + 1 - step) == 0) {
      digits <<= step;
      exponent -= step;
    }
  }
  return (number){digits == 0 ? ZERO : FINITE, negative, exponent, digits};
}

SHARED number unpack(u128 bits, format in) {
  int all_ones = (1 << in.exponent_bits) - 1;
  int negative = (int)(bits >> (in.fraction_bits + in.exponent_bits) & 1);
  int field = (int)(bits >> in.fraction_bits) & all_ones;
  u128 unit = (u128)1 << in.fraction_bits;
  u128 fraction = bits & (unit - 1);
  if (field == all_ones) {
    return (number){fraction == 0 ? INFINITE : NOT_A_NUMBER, negative, 0,
                    fraction << (TOP - in.fraction_bits)};
  }
  return scaled(negative, field == 0 ? fraction : fraction | unit,
                (field == 0 ? 1 : field) - all_ones / 2 - in.fraction_bits);
}

SHARED u128 pack(number x, format in) {
  int all_ones = (1 << in.exponent_bits) - 1;
  u128 sign = (u128)x.negative << (in.fraction_bits + in.exponent_bits);
  u128 infinity = sign | (u128)all_ones << in.fraction_bits;
  int field = x.exponent + TOP + all_ones / 2;
  if (x.kind == NOT_A_NUMBER) {
    return infinity | (x.digits | (u128)1 << (TOP - 1)) >> (TOP - in.fraction_bits);
  }
  if (x.kind == ZERO) {
    return sign;
  }
  if (x.kind == INFINITE || field >= all_ones) {
    return infinity;
  }
  u128 quarters = shift_sticky(x.digits, TOP - in.fraction_bits - 2 + (field < 1 ? 1 - field : 0));
  u128 rounded = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
  /* The highest digit adds one to the field, and so does a carry out of it. */
  return sign | (((u128)(field < 1 ? 0 : field - 1) << in.fraction_bits) + rounded);
}

SHARED number from_signed(i128 x) { return scaled(x < 0, magnitude(x), 0); }
SHARED number from_unsigned(u128 x) { return scaled(0, x, 0); }

/* Anything, if it does not fit. */
SHARED u128 to_integer(number x) {
  if (x.kind != FINITE || x.exponent < -TOP || x.exponent > 1) {
    return 0;
  }
  u128 whole = x.exponent < 0 ? x.digits >> -x.exponent : x.digits << x.exponent;
  return x.negative ? -whole : whole;
}

static number negated(number x) {
  x.negative = !x.negative;
  return x;
}

static int either_is_nan(number x, number y) {
  return x.kind == NOT_A_NUMBER || y.kind == NOT_A_NUMBER;
}

SHARED int is_smaller(number x, number y) {
  if (x.kind != FINITE || y.kind != FINITE) {
    return x.kind < y.kind;
  }
  return x.exponent != y.exponent ? x.exponent < y.exponent : x.digits < y.digits;
}

/* -1, 0 or 1. */
SHARED long order(number x, number y, long unordered) {
  if (either_is_nan(x, y)) {
    return unordered;
  }
  long sign = x.negative ? -1 : 1;
  if (x.negative != y.negative) {
    return x.kind == ZERO && y.kind == ZERO ? 0 : sign;
  }
  return is_smaller(x, y) ? -sign : is_smaller(y, x) ? sign : 0;
}

/* The smaller for a side of -1, and the larger for 1. A NaN is passed over. */
SHARED number extreme(number x, number y, int side) {
  if (either_is_nan(x, y)) {
    return x.kind == NOT_A_NUMBER ? y : x;
  }
  long found = x.negative != y.negative ? y.negative - x.negative : order(x, y, 0);
  return found == side ? x : y;
}

SHARED number sum(number x, number y) {
  if (is_smaller(x, y)) {
    return sum(y, x);
  }
  int opposed = x.negative != y.negative;
  if (x.kind == INFINITE && y.kind == INFINITE && opposed) {
    return invalid;
  }
  if (x.kind == FINITE && y.kind == FINITE) {
    u128 small = shift_sticky(y.digits, x.exponent - y.exponent);
    x = scaled(x.negative, opposed ? x.digits - small : x.digits + small, x.exponent);
  }
  x.negative = x.negative && !(x.kind == ZERO && opposed);
  return x;
}

SHARED number product(number x, number y) {
  int negative = x.negative != y.negative;
  if (is_smaller(x, y)) {
    return product(y, x);
  }
  if (x.kind != FINITE || y.kind != FINITE) {
    enum kind with_zero = x.kind >= INFINITE ? NOT_A_NUMBER : ZERO;
    return (number){y.kind == ZERO ? with_zero : x.kind, negative};
  }
  u128 digits = 0;
  for (; y.digits != 0; y.digits >>= 1) {
    digits = (digits >> 1 | (digits & 1)) + (y.digits & 1 ? x.digits : 0);
  }
  return scaled(negative, digits, x.exponent + y.exponent + TOP);
}

SHARED number quotient(number x, number y) {
  int negative = x.negative != y.negative;
  if (either_is_nan(x, y) || (x.kind == y.kind && x.kind != FINITE)) {
    return invalid;
  }
  if (x.kind != y.kind) {
    return (number){x.kind < y.kind ? ZERO : INFINITE, negative};
  }
  u128 digits = 0;
  for (int step = 0; step <= TOP; ++step) {
    int fits = x.digits >= y.digits;
    digits = digits << 1 | (u128)fits;
    x.digits = (x.digits - (fits ? y.digits : 0)) << 1;
  }
  return scaled(negative, digits | (x.digits != 0), x.exponent - y.exponent - TOP);
}

SHARED number modulo(number x, number y) {
  if (x.kind >= INFINITE || y.kind == ZERO || y.kind == NOT_A_NUMBER) {
    return invalid;
  }
  if (is_smaller(x, y)) {
    return x;
  }
  for (;; x.digits <<= 1, --x.exponent) {
    x.digits -= x.digits >= y.digits ? y.digits : 0;
    if (x.exponent == y.exponent) {
      return scaled(x.negative, x.digits, x.exponent);
    }
  }
}

SHARED number root(number x) {
  if (x.kind != FINITE || x.negative) {
    return x.negative && x.kind != ZERO ? invalid : x;
  }
  u128 pairs = x.digits << (x.exponent & 1);
  u128 digits = 0;
  u128 rest = 0;
  for (int step = 0; step < ROOT_BITS; ++step, pairs <<= 2) {
    u128 trial = digits << 2 | 1;
    rest = rest << 2 | pairs >> TOP;
    digits = digits << 1 | (rest >= trial);
    rest -= rest >= trial ? trial : 0;
  }
  return scaled(0, digits | (rest != 0), (x.exponent >> 1) + 64 - ROOT_BITS);
}

enum direction { TO_ZERO, DOWN, UP, TIES_AWAY, TIES_TO_EVEN };

SHARED number whole(number x, enum direction direction) {
  if (x.kind != FINITE || x.exponent > -2) {
    return x;
  }
  u128 quarters = shift_sticky(x.digits, -x.exponent - 2);
  if (direction == TIES_TO_EVEN) {
    quarters += 1 + (quarters >> 2 & 1);
  } else if (direction == TIES_AWAY) {
    quarters += 2;
  } else if (direction == (x.negative ? DOWN : UP)) {
    quarters += 3;
  }
  return scaled(x.negative, quarters >> 2, 0);
}

SHARED number times_power_of_two(number x, int count) {
  count = count > FARTHEST_EXPONENT ? FARTHEST_EXPONENT : count;
  x.exponent += count < -FARTHEST_EXPONENT ? -FARTHEST_EXPONENT : count;
  return x;
}

SHARED number fraction_of(number x, int *exponent) {
  *exponent = x.kind == FINITE ? x.exponent + TOP + 1 : 0;
  x.exponent -= *exponent;
  return x;
}
