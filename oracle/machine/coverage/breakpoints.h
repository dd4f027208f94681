/* One-shot breakpoints on the blocks of a compiler that was not built for coverage.
 *
 * A run has one board: a file in memory with a copy of the compiler's code, in which every block
 * starts with int3. Each process maps that copy over its own code. On a trap it notes the block in
 * its job's log and puts the byte back, so a block costs one trap in all processes together.
 *
 * A tool that is traced keeps to itself instead: it sets and takes away breakpoints in a private
 * copy of the code, and notes its stack if it crashes.
 *
 * This is C, as it is also built into the library that is preloaded into tools. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTNEXTLINE(performance-enum-size): C cannot say it. */
enum {
  kBreakpointByte = 0xcc,
  kMostArmedFiles = 512,
  kMostPinnedBlocks = 2048,
  kMostHits = 1 << 20,
  kLongestBoardPath = 64,
  kMostStackFrames = 64,
  kHugePageSize = 2 << 20,
};

/* Which breakpoints a process has. */
/* NOLINTNEXTLINE(performance-enum-size): C cannot say it. */
enum { kSharedBoard, kAllButListed, kOnlyListed };

/* The functions of LLVM that tell which of a case's functions is being compiled. Each is an address
 * in its file, or 0. The breakpoints on the first two stay. */
struct Landmarks {
  uint64_t optimizeFunction;
  uint64_t generateFunction;
  uint64_t getName;
};

struct ArmedFile {
  uint64_t device;
  uint64_t inode;
  int64_t modified;
  /* The whole pages that are copied: their address in the file, and their place on the board. */
  uint64_t address;
  uint64_t size;
  uint64_t position;
  uint32_t firstBlock;
  uint32_t blockCount;
  struct Landmarks landmarks;
  uint32_t isInProcess;
};

/* Then, for each block, a uint32_t: its offset in its file's pages. Then, for each, its first byte.
 */
struct Board {
  uint32_t fileCount;
  uint32_t blockCount;
  struct ArmedFile files[kMostArmedFiles];
};

struct Hit {
  uint32_t block;
  /* The hash of the name of the function that was being compiled, or 0. */
  uint32_t function;
};

struct HitLog {
  char boardPath[kLongestBoardPath];
  uint32_t hitCount;
  /* The first hit since the compiler last turned to a function. */
  uint32_t firstRecentHit;
  /* Ascending. These are armed again for each function. */
  uint32_t pinnedCount;
  uint32_t pinned[kMostPinnedBlocks];
  struct Hit hits[kMostHits];
  /* The rest is for a tool that is traced. */
  uint32_t arming;
  uint32_t frameCount;
  uint32_t frames[kMostStackFrames];
  uint32_t listedCount;
  uint32_t listed[kMostHits];
};

/* Once in a process, and for good. A worker arms only the files of in-process engines. If it cannot
 * be done, the process runs as it would have and the log stays empty. */
void lockstep_set_breakpoints(const char *logPath, int isWorker);

/* Gives a worker's child the code as it is in its files, so that what it reaches neither traps nor
 * counts. */
void lockstep_leave_breakpoints(void);

/* Asks for the huge pages that lie within so many bytes. Many kernels refuse, which costs only
 * time.
 */
void lockstep_use_huge_pages(void *start, uint64_t size);

/* Never 0. */
uint32_t lockstep_hash_name(const char *name, uint64_t size);

#ifdef __cplusplus
}
#endif
