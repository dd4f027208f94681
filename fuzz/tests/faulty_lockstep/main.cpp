#include "fuzz/cli/program.h"
#include "oracle/tests/support/unruly_engines.h"

// The real program, with the engines that only tests have.
int main(int argc, char **argv) {
  return lockstep::fuzz::runProgram(argc, argv, lockstep::oracle::unrulyRegistry());
}
