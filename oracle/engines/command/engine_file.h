#pragma once

#include "oracle/case/profile.h"
#include "oracle/engines/command/source_format.h"
#include "oracle/system/process.h"

#include <lockstep/result.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// How to drive a command-line compiler, as docs/engine-files.md describes. Commands still hold
/// their placeholders.
struct EngineFile {
  struct Tool {
    std::string program;
    std::string package;
  };

  struct Option {
    std::string value;
    /// Empty if any value will do.
    std::vector<std::string> choices;
  };

  struct Export {
    std::string file;
    std::vector<Command> steps;
    std::string pattern;
    /// Runs the source as the test would, or is empty.
    Command run;
  };

  struct Step {
    std::string name;
    std::string options;
    std::vector<std::string> dialect;
  };

  struct Measure {
    std::vector<Command> compile;
    std::vector<Command> parse;
    /// What is printed just before each figure.
    std::string seconds;
    std::string bytes;
  };

  std::filesystem::path folder;
  std::string summary;
  std::string family;
  const SourceFormat *format = nullptr;
  Dialect dialect;
  Profile cannot;
  std::vector<std::string> variants;
  std::map<std::string, Tool> tools;
  std::map<std::string, Option> options;

  Command versionCommand;
  std::vector<Command> setup;
  std::vector<Command> compile;
  Command run;
  /// The built `fork_server.c`, if the `compile` commands may run in copies of a loaded tool.
  std::string serverLibrary;
  /// If not, whatever goes wrong in `run` is the fault of the compiled code.
  bool runMayCompile = true;
  std::vector<std::string> refusals;
  std::vector<std::string> crashes;
  ProcessLimits limits;
  std::optional<Export> exported;
  std::vector<Step> steps;
  std::optional<Measure> measure;
};

/// The error starts with the path, line and column.
Result<EngineFile> parseEngineFile(std::string_view text, const std::filesystem::path &path);

/// Null for an unknown name.
const SourceFormat *findSourceFormat(std::string_view name);

} // namespace lockstep::oracle
