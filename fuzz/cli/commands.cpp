#include "fuzz/cli/command.h"

// One line for each command, which the file of its name defines.
#define LOCKSTEP_COMMANDS(COMMAND)                                                                 \
  COMMAND(fuzzCommand)                                                                             \
  COMMAND(runCommand)                                                                              \
  COMMAND(refineCommand)                                                                           \
  COMMAND(replayCommand)                                                                           \
  COMMAND(conformCommand)                                                                          \
  COMMAND(atomicsCommand)                                                                          \
  COMMAND(reduceCommand)                                                                           \
  COMMAND(genCommand)                                                                              \
  COMMAND(convertCommand)                                                                          \
  COMMAND(benchCommand)                                                                            \
  COMMAND(mergeCommand)                                                                            \
  COMMAND(reportCommand)                                                                           \
  COMMAND(enginesCommand)

namespace lockstep::fuzz {

#define LOCKSTEP_DECLARE(make) Command make();
LOCKSTEP_COMMANDS(LOCKSTEP_DECLARE)

std::vector<Command> allCommands() {
#define LOCKSTEP_MAKE(make) make(),
  return {LOCKSTEP_COMMANDS(LOCKSTEP_MAKE)};
}

} // namespace lockstep::fuzz
