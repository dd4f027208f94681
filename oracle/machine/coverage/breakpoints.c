#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "breakpoints.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

/* A handler that steps through code expects the kernel's frame right above its own. */
#if __has_attribute(musttail)
#define TAIL_CALL __attribute__((musttail)) return
#else
#define TAIL_CALL
#endif

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { PUSH = 0x50, REX_B = 0x41, REGISTER_BITS = 7, ENDBR_SIZE = 4 };

struct Mapping {
  const struct ArmedFile *file;
  uintptr_t bias;
};

struct Name {
  const char *data;
  size_t size;
};

static struct HitLog *hitLog;
static const struct Board *board;
static int boardFile;
/* A worker's log may be written over by wrong code, so this is read once. */
static uint32_t arming;
static struct Mapping mappings[kMostArmedFiles];
static unsigned mappingCount;
/* What the program believes that SIGTRAP does, once it is ours. */
static struct sigaction theirAction;
static int trapIsOurs;

/* The outermost call of a landmark: where its return address lies, and what it was given. */
static __thread __attribute__((tls_model("initial-exec"))) struct {
  const uintptr_t *slot;
  uintptr_t returnAddress;
  uint32_t function;
} visit;

uint32_t lockstep_hash_name(const char *name, uint64_t size) {
  const uint32_t offsetBasis = 2166136261U;
  const uint32_t prime = 16777619U;
  uint32_t hash = offsetBasis; /* FNV-1a */
  for (uint64_t index = 0; index < size; ++index) {
    hash = (hash ^ (uint8_t)name[index]) * prime;
  }
  return hash | 1;
}

void lockstep_use_huge_pages(void *start, uint64_t size) {
  enum { COLLAPSE = 25 }; /* MADV_COLLAPSE, which older headers lack. */
  const uint64_t lead = -(uintptr_t)start % kHugePageSize;
  if (size > lead) {
    madvise((char *)start + lead, (size - lead) / kHugePageSize * kHugePageSize, COLLAPSE);
  }
}

static const uint32_t *heads(void) { return (const uint32_t *)(board + 1); }

static uint8_t firstByte(uint32_t block) {
  return ((const uint8_t *)(heads() + board->blockCount))[block];
}

static int compare(const void *left, const void *right) {
  const uint32_t first = *(const uint32_t *)left;
  const uint32_t second = *(const uint32_t *)right;
  return (first > second) - (first < second);
}

static void patchOwn(uint32_t block, uint8_t byte) {
  for (const struct Mapping *mapping = mappings; mapping < mappings + mappingCount; ++mapping) {
    if (block - mapping->file->firstBlock < mapping->file->blockCount) {
      *(uint8_t *)(mapping->bias + mapping->file->address + heads()[block]) = byte;
    }
  }
}

/* The board is not mapped writable, or a miscompiled case could damage it for the whole run. */
static void patch(uint32_t block, uint8_t byte) {
  if (arming != kSharedBoard) {
    patchOwn(block, byte);
    return;
  }
  const struct ArmedFile *file = board->files;
  while (block - file->firstBlock >= file->blockCount) {
    ++file;
  }
  if (pwrite(boardFile, &byte, 1, (off_t)(file->position + heads()[block])) != 1) {
    abort();
  }
}

static int isVisiting(const greg_t *registers) {
  return (uintptr_t)registers[REG_RSP] < (uintptr_t)visit.slot &&
         *visit.slot == visit.returnAddress;
}

static void rearmPinned(void) {
  const uint32_t end = hitLog->hitCount < kMostHits ? hitLog->hitCount : kMostHits;
  const uint32_t count = hitLog->pinnedCount <= kMostPinnedBlocks ? hitLog->pinnedCount : 0;
  for (uint32_t index = hitLog->firstRecentHit; index < end && count != 0; ++index) {
    const uint32_t block = hitLog->hits[index].block;
    if (block < board->blockCount &&
        bsearch(&block, hitLog->pinned, count, sizeof block, compare) != NULL) {
      patch(block, kBreakpointByte);
    }
  }
  hitLog->firstRecentHit = end;
}

static void beginVisit(const struct Mapping *mapping, const greg_t *registers, greg_t function) {
  struct Name (*getName)(greg_t) =
      (struct Name (*)(greg_t))(mapping->bias + mapping->file->landmarks.getName);
  const struct Name name = getName(function);
  visit.slot = (const uintptr_t *)registers[REG_RSP];
  visit.returnAddress = *visit.slot;
  visit.function = lockstep_hash_name(name.data, name.size);
  rearmPinned();
}

/* Does what the instruction under a landmark's breakpoint would: a push, or else endbr64. */
static void stepOver(uint8_t first, greg_t *registers) {
  static const int low[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI};
  const uint8_t *code = (const uint8_t *)registers[REG_RIP];
  if (first != REX_B && (first & ~REGISTER_BITS) != PUSH) {
    registers[REG_RIP] += ENDBR_SIZE;
    return;
  }
  const greg_t value =
      registers[first == REX_B ? REG_R8 + (code[1] & REGISTER_BITS) : low[first & REGISTER_BITS]];
  registers[REG_RSP] -= (greg_t)sizeof value;
  *(greg_t *)registers[REG_RSP] = value;
  registers[REG_RIP] += first == REX_B ? 2 : 1;
}

static void reach(const struct Mapping *mapping, uint32_t block, greg_t *registers) {
  const struct Landmarks *landmarks = &mapping->file->landmarks;
  const uint64_t address = (uint64_t)--registers[REG_RIP] - mapping->bias;
  if (address == landmarks->optimizeFunction || address == landmarks->generateFunction) {
    if (!isVisiting(registers)) {
      /* The optimiser's result is returned through a hidden first argument. */
      beginVisit(mapping, registers,
                 registers[address == landmarks->optimizeFunction ? REG_RDX : REG_RSI]);
    }
    stepOver(firstByte(block), registers);
    return;
  }
  const uint32_t index = __atomic_fetch_add(&hitLog->hitCount, 1, __ATOMIC_RELAXED);
  if (index < kMostHits) {
    hitLog->hits[index] = (struct Hit){block, isVisiting(registers) ? visit.function : 0};
  }
  patch(block, firstByte(block));
}

/* Returns whether the trap was at one of our breakpoints. */
static int takeTrap(greg_t *registers) {
  for (const struct Mapping *mapping = mappings; mapping < mappings + mappingCount; ++mapping) {
    const struct ArmedFile *file = mapping->file;
    const uint64_t distance = (uint64_t)registers[REG_RIP] - 1 - mapping->bias - file->address;
    const uint32_t offset = (uint32_t)distance;
    const uint32_t *head = distance < file->size ? bsearch(&offset, heads() + file->firstBlock,
                                                           file->blockCount, sizeof offset, compare)
                                                 : NULL;
    if (head != NULL) {
      const int theirErrno = errno;
      reach(mapping, (uint32_t)(head - heads()), registers);
      errno = theirErrno;
      return 1;
    }
  }
  return 0;
}

static void onTrap(int number, siginfo_t *info, void *context) {
  if (info->si_code == SI_KERNEL && takeTrap(((ucontext_t *)context)->uc_mcontext.gregs)) {
    return;
  }
  if (theirAction.sa_handler == SIG_DFL) {
    NEXT(sigaction)(SIGTRAP, &theirAction, NULL);
    raise(SIGTRAP);
  } else if (theirAction.sa_handler != SIG_IGN) {
    TAIL_CALL theirAction.sa_sigaction(number, info, context);
  }
}

static void noteFrame(uintptr_t address) {
  for (const struct Mapping *mapping = mappings; mapping < mappings + mappingCount; ++mapping) {
    const struct ArmedFile *file = mapping->file;
    const uint64_t offset = address - mapping->bias - file->address;
    uint32_t block = file->firstBlock;
    if (offset >= file->size || offset < heads()[block]) {
      continue;
    }
    for (uint32_t count = file->blockCount; count > 1; count -= count / 2) {
      block += heads()[block + count / 2] <= offset ? count / 2 : 0;
    }
    hitLog->frames[hitLog->frameCount++] = block;
  }
}

static void onCrash(int number) {
  void *frames[kMostStackFrames];
  const int count = backtrace(frames, kMostStackFrames);
  hitLog->frameCount = 0;
  for (int index = 0; index < count; ++index) {
    /* A call that does not return may be the last instruction of its function. */
    noteFrame((uintptr_t)frames[index] - 1);
  }
  raise(number);
}

static int isCrash(int number) {
  return number == SIGSEGV || number == SIGABRT || number == SIGBUS || number == SIGILL ||
         number == SIGFPE;
}

/* LLVM takes SIGTRAP for its crash reports and blocks it while it closes a file, and either would
 * make a breakpoint fatal. So these three stand in for the C library's. */

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (trapIsOurs && number == SIGTRAP) {
    const struct sigaction previous = theirAction;
    theirAction = action != NULL ? *action : previous;
    if (old != NULL) {
      *old = previous;
    }
    return 0;
  }
  if (!trapIsOurs || action == NULL) {
    return NEXT(sigaction)(number, action, old);
  }
  const struct sigaction noting = {.sa_handler = onCrash,
                                   .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND | SA_NODEFER)};
  struct sigaction copy = arming != kSharedBoard && isCrash(number) ? noting : *action;
  sigdelset(&copy.sa_mask, SIGTRAP);
  return NEXT(sigaction)(number, &copy, old);
}

static const sigset_t *withoutTrap(const sigset_t *set, sigset_t *copy) {
  if (!trapIsOurs || set == NULL) {
    return set;
  }
  *copy = *set;
  sigdelset(copy, SIGTRAP);
  return copy;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  sigset_t copy;
  return NEXT(sigprocmask)(how, withoutTrap(set, &copy), old);
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  sigset_t copy;
  return NEXT(pthread_sigmask)(how, withoutTrap(set, &copy), old);
}

static void *mapWhole(int file, int protection) {
  struct stat status;
  void *memory = fstat(file, &status) == 0
                     ? mmap(NULL, (size_t)status.st_size, protection, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  return memory == MAP_FAILED ? NULL : memory;
}

/* Returns whether it could be done. */
static int armCode(void *code, const struct ArmedFile *file) {
  const int writable = PROT_READ | PROT_WRITE | PROT_EXEC;
  if (arming == kOnlyListed) {
    return mprotect(code, file->size, writable) == 0;
  }
  const int isShared = arming == kSharedBoard;
  if (mmap(code, file->size, isShared ? PROT_READ | PROT_EXEC : writable,
           (isShared ? MAP_SHARED : MAP_PRIVATE) | MAP_FIXED, boardFile,
           (off_t)file->position) == MAP_FAILED) {
    return 0;
  }
  if (isShared) {
    lockstep_use_huge_pages(code, file->size);
  }
  return 1;
}

static const char *pathOf(const struct dl_phdr_info *object) {
  return *object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe";
}

static int isFile(const struct stat *status, const struct ArmedFile *file) {
  return file->device == status->st_dev && file->inode == status->st_ino &&
         file->modified == status->st_mtime;
}

static int armObject(struct dl_phdr_info *object, size_t size, void *isWorker) {
  (void)size;
  struct stat status;
  if (stat(pathOf(object), &status) != 0) {
    return 0;
  }
  for (const struct ArmedFile *file = board->files; file < board->files + board->fileCount;
       ++file) {
    if (isFile(&status, file) && (file->isInProcess || !*(int *)isWorker)) {
      if (armCode((void *)(object->dlpi_addr + file->address), file)) {
        mappings[mappingCount++] = (struct Mapping){file, object->dlpi_addr};
      }
      break;
    }
  }
  return 0;
}

void lockstep_set_breakpoints(const char *logPath, int isWorker) {
  const int logFile = open(logPath, O_RDWR | O_CLOEXEC);
  hitLog = mapWhole(logFile, PROT_READ | PROT_WRITE);
  close(logFile);
  if (hitLog == NULL) {
    return;
  }
  boardFile = open(hitLog->boardPath, O_RDWR | O_CLOEXEC);
  /* If it cannot be executable, that must show before it replaces any code. */
  board = mapWhole(boardFile, PROT_READ | PROT_EXEC);
  if (board == NULL) {
    return;
  }
  const struct sigaction ours = {.sa_sigaction = onTrap, .sa_flags = SA_SIGINFO | SA_NODEFER};
  sigaction(SIGTRAP, &ours, &theirAction);
  sigset_t trap;
  sigemptyset(&trap);
  sigaddset(&trap, SIGTRAP);
  sigprocmask(SIG_UNBLOCK, &trap, NULL);
  trapIsOurs = 1;
  arming = isWorker ? kSharedBoard : hitLog->arming;
  dl_iterate_phdr(armObject, &isWorker);
  for (uint32_t index = 0; arming != kSharedBoard && index < hitLog->listedCount; ++index) {
    const uint32_t block = hitLog->listed[index];
    patchOwn(block, arming == kOnlyListed ? kBreakpointByte : firstByte(block));
  }
}

static int restoreObject(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size;
  (void)unused;
  for (const struct Mapping *mapping = mappings; mapping < mappings + mappingCount; ++mapping) {
    const struct ArmedFile *file = mapping->file;
    for (int index = 0; mapping->bias == object->dlpi_addr && index < object->dlpi_phnum; ++index) {
      const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
      if (segment->p_type != PT_LOAD || (segment->p_flags & PF_X) == 0) {
        continue;
      }
      const int original = open(pathOf(object), O_RDONLY | O_CLOEXEC);
      struct stat status;
      const off_t offset = (off_t)(file->address - segment->p_vaddr + segment->p_offset);
      if (fstat(original, &status) == 0 && isFile(&status, file) &&
          mmap((void *)(mapping->bias + file->address), file->size, PROT_READ | PROT_EXEC,
               MAP_PRIVATE | MAP_FIXED, original, offset) == MAP_FAILED) {
        abort(); /* The old code may be gone too. */
      }
      close(original);
      break;
    }
  }
  return 0;
}

void lockstep_leave_breakpoints(void) {
  if (mappingCount != 0) {
    dl_iterate_phdr(restoreObject, NULL);
  }
}
