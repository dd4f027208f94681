/* Runs the main of a shared library, or its lockstep_main if the case keeps a main of its own.
 * Linking one takes a fraction of the time that a program with the C library takes. */

#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
  void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  void *own = library != NULL ? dlsym(library, "lockstep_main") : NULL;
  int (*entry)(void) =
      (int (*)(void))(own != NULL || library == NULL ? own : dlsym(library, "main"));
  if (entry == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  return entry();
}
