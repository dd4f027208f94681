/* Runs the main of a shared library. Linking one takes a fraction of the time that a program with
 * the C library takes. */

#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
  void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  int (*entry)(void) = library != NULL ? (int (*)(void))dlsym(library, "main") : NULL;
  if (entry == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  return entry();
}
