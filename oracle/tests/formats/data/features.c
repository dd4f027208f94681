// The parts of C that need more of the importer than one op for each instruction.
typedef __builtin_va_list va_list;
int printf(const char *, ...);
void *malloc(unsigned long);
void free(void *);

#define OPAQUE __attribute__((noinline))
static volatile int one = 1;

struct Bits {
  int low : 3;
  unsigned middle : 17;
  long high : 41;
  _Bool flag;
};
union Either {
  float real;
  unsigned bits;
  char bytes[6];
};
struct Node {
  const struct Node *next;
  const char *name;
  short weights[3];
};
struct Pair {
  long whole;
  double part;
};
struct Floats {
  float x, y, z;
};
struct Big {
  long items[5];
};

struct Bits bits = {-2, 70000, -5, 1};
union Either either = {.bytes = {0, 0, 0x40, 0x40}};
const struct Node nodes[2] = {{&nodes[1], "first" + 1, {1, 2, 3}}, {0, "second", {4}}};
int grid[3][4] = {{1}, {2, 3}};
int *corner = &grid[1][1];
long gridAddress = (long)&grid[1];
int *pointers[8];
short samples[37];

OPAQUE struct Pair makePair(int x) { return (struct Pair){x * 3, x * 0.5}; }
OPAQUE struct Floats scale(struct Floats v, float by) {
  return (struct Floats){v.x * by, v.y * by, v.z * by + 1};
}
OPAQUE struct Big shift(struct Big big, int by) {
  for (int i = 0; i < 5; i++) {
    big.items[i] += by;
  }
  return big;
}

OPAQUE double total(int count, ...) {
  va_list list;
  __builtin_va_start(list, count);
  double sum = 0;
  while (count--) {
    sum += __builtin_va_arg(list, int) * __builtin_va_arg(list, double);
  }
  __builtin_va_end(list);
  return sum;
}

OPAQUE int interpret(const unsigned char *code) {
  static const void *const handlers[] = {&&stop, &&increment, &&twice};
  int value = 0;
  goto *handlers[*code++];
increment:
  value++;
  goto *handlers[*code++];
twice:
  value *= 2;
  goto *handlers[*code++];
stop:
  return value;
}

OPAQUE static const char *nameOf(int x) {
  switch (x) {
  case 0:
    return "zero";
  case 1:
    return "one";
  case 2:
    return "two";
  case 3:
    return "three";
  default:
    return "many";
  }
}

OPAQUE int order(long a, long b) { return (a > b) - (a < b); }
OPAQUE int classify(double x) {
  return __builtin_isnan(x) + 2 * __builtin_isnormal(x) + 4 * __builtin_isfinite(x) +
         8 * __builtin_issubnormal(x) + 16 * __builtin_isfpclass(x, 0x20);
}

OPAQUE int vectorised(int count) {
  for (int i = 0; i < 8; i++) {
    pointers[i] = &grid[0][0] + i;
  }
  for (int i = 0; i < count; i++) {
    samples[i] = (short)(i * i - 100);
  }
  int sum = 0;
  for (int i = 0; i < count; i++) {
    sum += samples[i] > 0 ? samples[i] : 3;
  }
  return sum + *pointers[5];
}

OPAQUE int onTheStack(int count) {
  int sum = 0;
  for (int round = 1; round < 3; round++) {
    int items[count * round];
    for (int i = 0; i < count * round; i++) {
      items[i] = i * one;
    }
    sum += items[count * round - 1];
  }
  return sum;
}

int main(void) {
  bits.low += one;
  bits.high *= 3;
  printf("%d %u %ld %d\n", bits.low, bits.middle, (long)bits.high, bits.flag);
  printf("%x %d\n", either.bits, (int)either.real);
  for (const struct Node *node = nodes + one - 1; node; node = node->next) {
    printf("%s %d\n", node->name, node->weights[one]);
  }
  printf("%d %d\n", *corner, *(int *)gridAddress);

  struct Pair pair = one ? makePair(5) : makePair(6);
  struct Floats floats = scale((struct Floats){1, 2, 3}, 2 * one);
  struct Big big = {{1, 2, 3, 4, 5}};
  struct Big shifted = shift(big, one);
  printf("%ld %d %d %ld %ld\n", pair.whole, (int)(pair.part * 2), (int)(floats.y + floats.z),
         big.items[4], shifted.items[4]);
  printf("%d\n", (int)total(7, 1, 1.0, 2, 2.0, 3, 3.0, 4, 4.0, 5, 5.0, 6, 6.0, 7, 7.0));
  printf("%d %s %s\n", interpret((const unsigned char[]){1, 2, 1, 2, 0}), nameOf(one + 1),
         nameOf(9));
  printf("%d %d %d\n", order(one, 2), order(one, 1), order(one, -4));
  printf("%d %d %d %d\n", classify(one), classify(-0.0 * one), classify(1e-310 * one),
         classify((one - 1) / 0.0));
  printf("%d %d\n", vectorised(36 + one), onTheStack(3 + one));

  __int128 wide = (__int128)one << 100;
  int product;
  int *cell = malloc(sizeof *cell);
  *cell = 4;
  int expected = 4;
  __atomic_compare_exchange_n(cell, &expected, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  __builtin_assume(expected == 4);
  printf("%ld %d %d\n", (long)(wide / 3 >> 64), __builtin_mul_overflow(one << 20, 4096, &product),
         __builtin_expect(*cell, 9) == 9);
  free(cell);
  return 0;
}
