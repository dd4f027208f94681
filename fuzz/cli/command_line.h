#pragma once

#include "fuzz/cli/command.h"

#include <lockstep/result.h>

#include <span>
#include <string>

namespace lockstep::fuzz {

struct CommandLine {
  /// Null when only help or the version was asked for, and `answer` holds it.
  const Command *command = nullptr;
  std::string answer;
  Invocation invocation;
};

Result<CommandLine> parseCommandLine(std::span<const Command> commands,
                                     const std::vector<std::string> &arguments);

} // namespace lockstep::fuzz
