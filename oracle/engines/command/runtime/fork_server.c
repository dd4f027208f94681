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
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { REQUEST_SIZE = 1 << 16, FAILED = 127 };

typedef int (*main_function)(int, char **, char **);

static main_function real_main;
static char request[REQUEST_SIZE];
static char *arguments[REQUEST_SIZE];

static char *after(char *string) { return string + strlen(string) + 1; }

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
