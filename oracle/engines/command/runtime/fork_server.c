/* Preloaded into a tool, this stops it before main and makes a copy of it for each request. Loading
 * LLVM's library takes longer than compiling a small case, and is then done only once.
 *
 * A request is one message on standard input: strings that end in zero, namely the file to print
 * to, the log for breakpoints or nothing, the folder to run in, and the arguments. The reply is the
 * copy's process id, or -1. */

#define _GNU_SOURCE
#include "breakpoints.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { REQUEST_SIZE = 1 << 16, FAILED = 127, NAMED_FRAMES = 4093 };

typedef int (*main_function)(int, char **, char **);

static main_function real_main;
static char request[REQUEST_SIZE];
static char *arguments[REQUEST_SIZE];

static char *after(char *string) { return string + strlen(string) + 1; }

/* Naming a frame is a search of all LLVM's symbols, so that a crash costs as much as ten
 * compilations. The copies have the same addresses, and share what they have found. */
static struct NamedFrame {
  const void *address;
  Dl_info info;
} *named_frames;

int dladdr(const void *address, Dl_info *info) {
  __typeof__(dladdr) *search = dlsym(RTLD_NEXT, "dladdr");
  if (named_frames == NULL || named_frames == MAP_FAILED) {
    return search(address, info);
  }
  struct NamedFrame *frame = &named_frames[(uintptr_t)address % NAMED_FRAMES];
  if (frame->address != address) {
    if (!search(address, info)) {
      return 0;
    }
    *frame = (struct NamedFrame){address, *info};
  }
  *info = frame->info;
  return 1;
}

/* This runs after all that main has left for the end. What would follow are the destructors of
 * LLVM's options, which only cost the copy of each page that holds one. */
static void end_early(int status, void *unused) {
  (void)unused;
  fflush(NULL);
  _exit(status);
}

/* A copy starts with none of the code mapped, and page faults would be a third of its time. */
static int map_in_huge_pages(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size;
  (void)unused;
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) == 0) {
      lockstep_use_huge_pages((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz);
    }
  }
  return 0;
}

/* The first `count` arguments are the tool's name and, for a script, its interpreter. */
static int run_copy(int output, const char *end, int count, char **own) {
  char *hit_log = after(request);
  char *folder = after(hit_log);
  if (dup2(output, 1) < 0 || dup2(output, 2) < 0 || dup2(open("/dev/null", O_RDONLY), 0) < 0 ||
      chdir(folder) != 0 || setenv("TMPDIR", folder, 1) != 0) {
    return FAILED;
  }
  memcpy(arguments, own, (size_t)count * sizeof *own);
  for (char *argument = after(folder); argument < end; argument = after(argument)) {
    arguments[count++] = argument;
  }
  if (*hit_log != '\0') {
    lockstep_set_breakpoints(hit_log, 0);
  }
  on_exit(end_early, NULL);
  return real_main(count, arguments, environ);
}

/* Not with unsetenv: a shell has one of its own, which does nothing before its main has run. */
static void forget_preload(char **environment) {
  static const char name[] = "LD_PRELOAD=";
  char **kept = environment;
  for (; *environment != NULL; ++environment) {
    if (strncmp(*environment, name, sizeof name - 1) != 0) {
      *kept++ = *environment;
    }
  }
  *kept = NULL;
}

/* The last argument is there for a tool into which nothing can be preloaded: it makes that end. */
static int serve(int count, char **own, char **environment) {
  (void)environment;
  forget_preload(environ);
  dl_iterate_phdr(map_in_huge_pages, NULL);
  named_frames = mmap(NULL, NAMED_FRAMES * sizeof *named_frames, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  for (int reply = getpid(); write(0, &reply, sizeof reply) == sizeof reply;) {
    long size = read(0, request, sizeof request);
    if (size <= 0) {
      break;
    }
    int output = open(request, O_WRONLY | O_CLOEXEC);
    /* The copy is a child of whoever asked for it, who can then wait for it as for any other. */
    reply = output < 0 ? -1 : (int)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (reply == 0) {
      return run_copy(output, request + size, count - 1, own);
    }
    close(output);
  }
  _exit(0);
}

int __libc_start_main(main_function main, int count, char **own, void *init, void *fini,
                      void *loader_fini, void *stack_end) {
  __typeof__(__libc_start_main) *start = dlsym(RTLD_NEXT, "__libc_start_main");
  real_main = main;
  return start(serve, count, own, init, fini, loader_fini, stack_end);
}
