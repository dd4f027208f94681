#define _GNU_SOURCE
#include "breakpoints.h"

#include <dlfcn.h>
#include <errno.h>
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

static struct HitLog *hit_log;
static const struct Board *board;
static int board_file;
static struct Mapping mappings[kMostArmedFiles];
static unsigned mapping_count;
/* What the program believes that SIGTRAP does, once it is ours. */
static struct sigaction their_action;
static int trap_is_ours;

/* The outermost call of a landmark: where its return address lies, and what it was given. */
static __thread __attribute__((tls_model("initial-exec"))) struct {
  const uintptr_t *slot;
  uintptr_t return_address;
  uint32_t function;
} visit;

uint32_t lockstep_hash_name(const char *name, uint64_t size) {
  uint32_t hash = 2166136261U; /* FNV-1a */
  for (uint64_t index = 0; index < size; ++index) {
    hash = (hash ^ (uint8_t)name[index]) * 16777619U;
  }
  return hash | 1;
}

static const uint32_t *heads(void) { return (const uint32_t *)(board + 1); }

static uint8_t first_byte(uint32_t block) {
  return ((const uint8_t *)(heads() + board->blockCount))[block];
}

static int compare(const void *left, const void *right) {
  const uint32_t first = *(const uint32_t *)left;
  const uint32_t second = *(const uint32_t *)right;
  return (first > second) - (first < second);
}

/* The code is not mapped writable, or a miscompiled case could damage it for the whole run. */
static void patch(uint32_t block, uint8_t byte) {
  const struct ArmedFile *file = board->files;
  while (block - file->firstBlock >= file->blockCount) {
    ++file;
  }
  if (pwrite(board_file, &byte, 1, (off_t)(file->position + heads()[block])) != 1) {
    abort();
  }
}

static int is_visiting(const greg_t *registers) {
  return (uintptr_t)registers[REG_RSP] < (uintptr_t)visit.slot &&
         *visit.slot == visit.return_address;
}

static void rearm_pinned(void) {
  const uint32_t end = hit_log->hitCount < kMostHits ? hit_log->hitCount : kMostHits;
  const uint32_t count = hit_log->pinnedCount <= kMostPinnedBlocks ? hit_log->pinnedCount : 0;
  for (uint32_t index = hit_log->firstRecentHit; index < end && count != 0; ++index) {
    const uint32_t block = hit_log->hits[index].block;
    if (block < board->blockCount &&
        bsearch(&block, hit_log->pinned, count, sizeof block, compare) != NULL) {
      patch(block, kBreakpointByte);
    }
  }
  hit_log->firstRecentHit = end;
}

static void begin_visit(const struct Mapping *mapping, const greg_t *registers, greg_t function) {
  struct Name (*get_name)(greg_t) =
      (struct Name (*)(greg_t))(mapping->bias + mapping->file->landmarks.getName);
  const struct Name name = get_name(function);
  visit.slot = (const uintptr_t *)registers[REG_RSP];
  visit.return_address = *visit.slot;
  visit.function = lockstep_hash_name(name.data, name.size);
  rearm_pinned();
}

/* Does what the instruction under a landmark's breakpoint would: a push, or else endbr64. */
static void step_over(uint8_t first, greg_t *registers) {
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
    if (!is_visiting(registers)) {
      /* The optimiser's result is returned through a hidden first argument. */
      begin_visit(mapping, registers,
                  registers[address == landmarks->optimizeFunction ? REG_RDX : REG_RSI]);
    }
    step_over(first_byte(block), registers);
    return;
  }
  const uint32_t index = __atomic_fetch_add(&hit_log->hitCount, 1, __ATOMIC_RELAXED);
  if (index < kMostHits) {
    hit_log->hits[index] = (struct Hit){block, is_visiting(registers) ? visit.function : 0};
  }
  patch(block, first_byte(block));
}

/* Returns whether the trap was at one of our breakpoints. */
static int take_trap(greg_t *registers) {
  for (const struct Mapping *mapping = mappings; mapping < mappings + mapping_count; ++mapping) {
    const struct ArmedFile *file = mapping->file;
    const uint64_t distance = (uint64_t)registers[REG_RIP] - 1 - mapping->bias - file->address;
    const uint32_t offset = (uint32_t)distance;
    const uint32_t *head = distance < file->size ? bsearch(&offset, heads() + file->firstBlock,
                                                           file->blockCount, sizeof offset, compare)
                                                 : NULL;
    if (head != NULL) {
      const int their_errno = errno;
      reach(mapping, (uint32_t)(head - heads()), registers);
      errno = their_errno;
      return 1;
    }
  }
  return 0;
}

static void on_trap(int number, siginfo_t *info, void *context) {
  if (info->si_code == SI_KERNEL && take_trap(((ucontext_t *)context)->uc_mcontext.gregs)) {
    return;
  }
  if (their_action.sa_handler == SIG_DFL) {
    NEXT(sigaction)(SIGTRAP, &their_action, NULL);
    raise(SIGTRAP);
  } else if (their_action.sa_handler != SIG_IGN) {
    TAIL_CALL their_action.sa_sigaction(number, info, context);
  }
}

/* LLVM takes SIGTRAP for its crash reports and blocks it while it closes a file, and either would
 * make a breakpoint fatal. So these three stand in for the C library's. */

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (trap_is_ours && number == SIGTRAP) {
    const struct sigaction previous = their_action;
    their_action = action != NULL ? *action : previous;
    if (old != NULL) {
      *old = previous;
    }
    return 0;
  }
  if (!trap_is_ours || action == NULL) {
    return NEXT(sigaction)(number, action, old);
  }
  struct sigaction copy = *action;
  sigdelset(&copy.sa_mask, SIGTRAP);
  return NEXT(sigaction)(number, &copy, old);
}

static const sigset_t *without_trap(const sigset_t *set, sigset_t *copy) {
  if (!trap_is_ours || set == NULL) {
    return set;
  }
  *copy = *set;
  sigdelset(copy, SIGTRAP);
  return copy;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  sigset_t copy;
  return NEXT(sigprocmask)(how, without_trap(set, &copy), old);
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  sigset_t copy;
  return NEXT(pthread_sigmask)(how, without_trap(set, &copy), old);
}

static void *map_whole(int file, int protection) {
  struct stat status;
  void *memory = fstat(file, &status) == 0
                     ? mmap(NULL, (size_t)status.st_size, protection, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  return memory == MAP_FAILED ? NULL : memory;
}

static int arm_object(struct dl_phdr_info *object, size_t size, void *is_worker) {
  (void)size;
  struct stat status;
  if (stat(*object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe", &status) != 0) {
    return 0;
  }
  for (const struct ArmedFile *file = board->files; file < board->files + board->fileCount;
       ++file) {
    if (file->device == status.st_dev && file->inode == status.st_ino &&
        file->modified == status.st_mtime && (file->isInProcess || !*(int *)is_worker)) {
      mappings[mapping_count++] = (struct Mapping){file, object->dlpi_addr};
      mmap((void *)(object->dlpi_addr + file->address), file->size, PROT_READ | PROT_EXEC,
           MAP_SHARED | MAP_FIXED, board_file, (off_t)file->position);
      break;
    }
  }
  return 0;
}

void lockstep_set_breakpoints(const char *logPath, int isWorker) {
  const int log_file = open(logPath, O_RDWR | O_CLOEXEC);
  hit_log = map_whole(log_file, PROT_READ | PROT_WRITE);
  close(log_file);
  if (hit_log == NULL) {
    return;
  }
  board_file = open(hit_log->boardPath, O_RDWR | O_CLOEXEC);
  /* If it cannot be executable, that must show before it replaces any code. */
  board = map_whole(board_file, PROT_READ | PROT_EXEC);
  if (board == NULL) {
    return;
  }
  const struct sigaction ours = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_NODEFER};
  sigaction(SIGTRAP, &ours, &their_action);
  sigset_t trap;
  sigemptyset(&trap);
  sigaddset(&trap, SIGTRAP);
  sigprocmask(SIG_UNBLOCK, &trap, NULL);
  trap_is_ours = 1;
  dl_iterate_phdr(arm_object, &isWorker);
}
