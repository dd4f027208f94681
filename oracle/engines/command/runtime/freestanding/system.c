/* What a program needs on a target with no C library: a start, three system calls, and the helpers
 * that LLVM's code calls. A case that needs any other is unsupported. It is built by clang, with
 * -fforce-enable-int128. */

typedef unsigned long word;
typedef unsigned char byte;
typedef unsigned u32;
typedef unsigned long long u64;
typedef long long i64;
typedef unsigned __int128 u128;
typedef __int128 i128;

/* The target's start stub, above, defines this function and the numbers READ, WRITE and EXIT. */
long lockstep_system_call(long first, const void *second, word third, long number);

long read(int descriptor, void *bytes, word size) {
  return lockstep_system_call(descriptor, bytes, size, READ);
}

long write(int descriptor, const void *bytes, word size) {
  return lockstep_system_call(descriptor, bytes, size, WRITE);
}

/* A case keeps its own main, and has lockstep_main beside it. A reproducer has only main, to which
 * WebAssembly gives two parameters however it is defined. */
__attribute__((weak)) int main(int count, char **arguments);
__attribute__((weak)) int lockstep_main(void) { return main(0, 0); }

/* A new stack is all zeros, which code that reads what it never wrote often gets away with. */
__attribute__((noinline)) static void soil_stack(void) {
  volatile unsigned words[2048];
  for (unsigned index = 0; index < sizeof words / sizeof *words; index++) {
    words[index] = 0xa5a5a5a5;
  }
}

void _start(void) {
  soil_stack();
  lockstep_system_call(lockstep_main(), 0, 0, EXIT);
}

/* Only a reproducer calls these. The driver has its own. */

__attribute__((weak)) int putchar(int character) {
  byte printed = (byte)character;
  write(1, &printed, 1);
  return printed;
}

__attribute__((weak)) int puts(const char *text) {
  while (*text != 0) {
    putchar(*text++);
  }
  putchar('\n');
  return 1;
}

/* Nothing throws, so these are only linked. */
__attribute__((weak)) void _Unwind_Resume(void *exception) { __builtin_trap(); }
#ifdef __arm__
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
#endif
