/* Makes the calls that Lockstep asks for on standard input, and answers on standard output.
 * docs/engine-files.md has the protocol. It is plain C99 without headers, so that small compilers
 * and targets with no C library can build it. */

typedef unsigned long word;
typedef unsigned long long slot;
typedef unsigned char byte;

long read(int descriptor, void *bytes, word size);
long write(int descriptor, const void *bytes, word size);

enum { BUFFER_SIZE = 1 << 16, MEMORY_SIZE = 4 << 20, MAX_WATCHED = 1 << 16, END_OF_INPUT = -1 };

static byte input[BUFFER_SIZE];
static long input_size;
static long input_taken;
static char output[BUFFER_SIZE];
static long output_size;

static byte *watched[MAX_WATCHED];
static word watched_size[MAX_WATCHED];
static word watched_count;
/* The initial contents of the watched globals, one after another. */
static byte initial[MEMORY_SIZE];
static word initial_size;

/* Wrappers expect these to be aligned to 8, which not every target does for a slot. */
#if defined __i386__
__attribute__((aligned(8)))
#endif
static slot arguments[BUFFER_SIZE],
    results[BUFFER_SIZE];

static int next(void) {
  if (input_taken == input_size) {
    input_taken = 0;
    input_size = read(0, input, BUFFER_SIZE);
  }
  return input_size > 0 ? input[input_taken++] : END_OF_INPUT;
}

/* Negative for a space and for the end of a line. */
static int next_digit(void) {
  int c = next();
  return c >= 'a' ? c - 'a' + 10 : c - '0';
}

static word read_number(void) {
  word number = 0;
  for (int digit = next_digit(); digit >= 0; digit = next_digit()) {
    number = number << 4 | (word)digit;
  }
  return number;
}

static void read_bytes(byte *bytes) {
  for (int high = next_digit(); high >= 0; high = next_digit()) {
    *bytes++ = (byte)(high << 4 | next_digit());
  }
}

static void flush(void) {
  long sent = 0;
  while (sent < output_size) {
    long count = write(1, output + sent, (word)(output_size - sent));
    if (count <= 0) {
      break;
    }
    sent += count;
  }
  output_size = 0;
}

static void put(char c) {
  if (output_size == BUFFER_SIZE) {
    flush();
  }
  output[output_size++] = c;
}

static void put_text(const char *text) {
  while (*text != 0) {
    put(*text++);
  }
}

static const char DIGITS[] = "0123456789abcdef";

static void put_number(unsigned number) {
  for (int shift = 28; shift >= 0; shift -= 4) {
    put(DIGITS[number >> shift & 15]);
  }
}

/* Ends a line with a space and the bytes. Most of the driver's time goes here, so it checks for
 * room only once for each bufferful. */
static void put_bytes(const void *start, word size) {
  const byte *from = start;
  const byte *end = from + size;
  put(' ');
  while (from != end) {
    if (output_size > BUFFER_SIZE - 2) {
      flush();
    }
    word room = (word)(BUFFER_SIZE - output_size) >> 1;
    const byte *stop = (word)(end - from) > room ? from + room : end;
    char *text = output + output_size;
    for (; from != stop; ++from) {
      byte value = *from;
      *text++ = DIGITS[value >> 4];
      *text++ = DIGITS[value & 15];
    }
    output_size = text - output;
  }
  put('\n');
}

static void copy(byte *to, const byte *from, word size) {
  for (word index = 0; index < size; ++index) {
    to[index] = from[index];
  }
}

static int differ(const byte *one, const byte *other, word size) {
  for (word index = 0; index < size; ++index) {
    if (one[index] != other[index]) {
      return 1;
    }
  }
  return 0;
}

static void watch(void) {
  byte *global = (byte *)read_number();
  word size = read_number();
  watched[watched_count] = global;
  watched_size[watched_count++] = size;
  copy(initial + initial_size, global, size);
  initial_size += size;
  put_text("holds");
  put_bytes(global, size);
}

static void report_and_reset_globals(void) {
  const byte *before = initial;
  for (word index = 0; index < watched_count; ++index) {
    if (differ(watched[index], before, watched_size[index])) {
      put_text("changed ");
      put_number((unsigned)index);
      put_bytes(watched[index], watched_size[index]);
      copy(watched[index], before, watched_size[index]);
    }
    before += watched_size[index];
  }
}

typedef void (*wrapper)(void *in, void *out);

static void call(void) {
  wrapper entry = (wrapper)read_number();
  word size = read_number();
  read_bytes((byte *)arguments);
  for (word index = 0; index * sizeof(slot) < size; ++index) {
    results[index] = 0;
  }
  entry(arguments, results);
  report_and_reset_globals();
  put_text("done");
  put_bytes(results, size);
  flush();
}

/* Lockstep expects nothing here of a machine like its own. */
static void describe_machine(void) {
  const unsigned one = 1;
  const int is_big_endian = *(const byte *)&one == 0;
  if (sizeof(void *) != sizeof(slot) || is_big_endian) {
    put_text(sizeof(void *) == sizeof(slot) ? "machine 64-bit" : "machine 32-bit");
    put_text(is_big_endian ? " big-endian\n" : " little-endian\n");
  }
}

int lockstep_drive(const void *table, slot count) {
  describe_machine();
  put_text("lockstep 1");
  put_bytes(table, (word)count * sizeof(slot));
  flush();
  for (int request = next(); request != END_OF_INPUT; request = next()) {
    while (next() > ' ') {
    }
    if (request == 'f') {
      watched_count = 0;
      initial_size = 0;
    } else if (request == 'w') {
      watch();
    } else {
      call();
    }
  }
  put_text("end\n");
  flush();
  return 0;
}

/* The host functions that a case may call, besides the C library's own. */

slot lockstep_exit(unsigned number, const void *snapshot, slot size) {
  put_text("exit ");
  put_number(number);
  put_bytes(snapshot, (word)size);
  return number;
}

int lockstep_putchar(int character) {
  byte printed = (byte)character;
  put_text("print");
  put_bytes(&printed, 1);
  return printed;
}

int lockstep_puts(const char *text) {
  while (*text != 0) {
    lockstep_putchar(*text++);
  }
  lockstep_putchar('\n');
  return 1;
}

#if __STDC_HOSTED__
#include <stdarg.h>

int vsnprintf(char *text, word size, const char *format, va_list list);
void *malloc(word size);
void free(void *block);

int lockstep_printf(const char *format, ...) {
  va_list list;
  va_start(list, format);
  int size = vsnprintf(0, 0, format, list);
  va_end(list);
  char *text = malloc((word)size + 1);
  va_start(list, format);
  vsnprintf(text, (word)size + 1, format, list);
  va_end(list);
  put_text("print");
  put_bytes(text, (word)size);
  free(text);
  return size;
}

double sin(double x), cos(double x), tan(double x), atan(double x), exp(double x), log(double x);
double atan2(double y, double x), pow(double x, double y);

/* Some powers depend on whether a NaN is signalling. */
static double quiet(double x) { return x != x ? x + x : x; }

double lockstep_sin(double x) { return sin(x); }
double lockstep_cos(double x) { return cos(x); }
double lockstep_tan(double x) { return tan(x); }
double lockstep_atan(double x) { return atan(x); }
double lockstep_exp(double x) { return exp(x); }
double lockstep_log(double x) { return log(x); }
double lockstep_atan2(double y, double x) { return atan2(y, x); }
double lockstep_pow(double x, double y) { return pow(quiet(x), quiet(y)); }
#endif
