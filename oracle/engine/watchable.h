#pragma once

#include "oracle/engine/interface.h"
#include "oracle/formats/harness/driven_module.h"

#include <lockstep/result.h>

#include <filesystem>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// An executable or a shared library that holds a compiler's code.
struct CompilerFile {
  std::filesystem::path path;
  /// Where the static archives of the same build may be. They name what is stripped.
  std::vector<std::filesystem::path> archiveFolders;
  /// If the file holds more than the compiler: what the symbols of its functions match.
  std::string symbolPattern;
  bool isInProcess = false;
};

/// Told by an engine what its tools have compiled, so that it knows whose the blocks are.
class ToolWatcher : public Interface {
public:
  /// Where a tool is to note the blocks that it reaches.
  virtual const std::string &logPath() const = 0;
  virtual void compiled(Bundle cases, const DriverTable &driven) = 0;
  virtual void failed() = 0;
};

/// Of an engine in whose compiler breakpoints can be set.
class Watchable : public Interface {
public:
  virtual Result<std::vector<CompilerFile>> compilerFiles() const = 0;
  /// For an engine whose compiler runs in other processes. Null ends the watch.
  virtual void watchTools(ToolWatcher * /*watcher*/) {}
};

} // namespace lockstep::oracle
