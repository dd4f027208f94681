#include "fuzz/cli/program.h"

int main(int argc, char **argv) {
  return lockstep::fuzz::runProgram(argc, argv, lockstep::oracle::EngineRegistry::builtIn());
}
