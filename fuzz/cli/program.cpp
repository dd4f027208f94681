#include "fuzz/cli/program.h"

#include "backend/ir/try.h"
#include "fuzz/campaign/exit_status.h"
#include "fuzz/cli/command_line.h"
#include "fuzz/store/json.h"
#include "fuzz/text/quoting.h"

#include <algorithm>
#include <csignal>
#include <iostream>

namespace lockstep::fuzz {
namespace {

Result<int> dispatch(const std::vector<std::string> &arguments,
                     const oracle::EngineRegistry &registry) {
  const std::vector<Command> commands = allCommands();
  CommandLine line = LOCKSTEP_TRY(parseCommandLine(commands, arguments));
  if (line.command == nullptr) {
    std::cout << line.answer;
    return kExitClean;
  }
  line.invocation.registry = &registry;
  line.invocation.arguments = arguments;
  return line.command->run(line.invocation);
}

} // namespace

int runProgram(int argc, const char *const *argv, const oracle::EngineRegistry &registry) {
  // A limit on file size then fails the write, which is reported like a full disk.
  std::signal(SIGXFSZ, [](int /*signal*/) {});

  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Result<int> status = dispatch(arguments, registry);
  if (status && !std::cout.flush()) {
    status = fail("cannot write to standard output");
  }
  if (!status) {
    std::cerr << "lockstep: " + printable(status.error().message) + "\n";
    if (std::ranges::count(arguments, kJsonOption.name()) != 0) {
      std::cout << errorJson(status.error().message);
    }
  }
  return status.value_or(kExitError);
}

} // namespace lockstep::fuzz
