#pragma once

#include "oracle/system/process.h"

#include <string>
#include <string_view>

namespace lockstep::oracle {

/// What `opt` or `llc` is to read. It lies in the folder in which they run.
inline constexpr std::string_view kToolInput = "reduced.ll";

struct ToolRequest {
  /// It is given `kToolInput`, and `-o` with a file.
  Command command;
  std::string input;
  /// For its `ToolServer`, and the log of a `BlockTrace` or nothing.
  std::string serverLibrary;
  std::string hitLog;
};

struct ToolRun {
  Ending ending{.kind = Ending::Kind::NotStarted};
  /// The file that it wrote, and what it printed.
  std::string output;
  std::string log;
};

/// Runs one of LLVM's tools, and survives whatever happens.
class ToolRunner {
public:
  ToolRunner() = default;
  ToolRunner(const ToolRunner &) = delete;
  ToolRunner(ToolRunner &&) = delete;
  ToolRunner &operator=(const ToolRunner &) = delete;
  ToolRunner &operator=(ToolRunner &&) = delete;
  virtual ~ToolRunner() = default;

  virtual ToolRun runTool(const ToolRequest &request) = 0;
};

} // namespace lockstep::oracle
