/* For LD_PRELOAD under a JIT that takes its globals from malloc, and cannot be told their
 * alignment. A case may look at the low bits of an address. */

#include <malloc.h>

enum { ALIGNMENT = 256 };

void *malloc(size_t size) { return memalign(ALIGNMENT, size); }
