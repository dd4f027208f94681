#pragma once

#include "oracle/system/descriptor.h"
#include "oracle/system/process.h"

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

namespace lockstep::oracle {

/// Keeps one tool loaded, and runs commands in copies of it: see `runtime/fork_server.c`.
class ToolServer {
public:
  /// The one that all engines of this process share. `library` is the built `fork_server.c`.
  static ToolServer &of(const std::string &program, const std::filesystem::path &library);

  explicit ToolServer(std::filesystem::path library) : library_(std::move(library)) {}
  ToolServer(const ToolServer &) = delete;
  ToolServer(ToolServer &&) = delete;
  ToolServer &operator=(const ToolServer &) = delete;
  ToolServer &operator=(ToolServer &&) = delete;
  ~ToolServer() { stop(); }

  /// Copies that are started from now on have breakpoints, and this log for them. Empty for none.
  void logBlocksTo(std::string path) { hitLog_ = std::move(path); }

  /// A child of ours that runs the command, which must always name the same program, and prints to
  /// the pipe `output`. Nothing if the caller must start it in the usual way.
  std::optional<pid_t> start(const Command &command, const std::filesystem::path &folder,
                             int output);

private:
  void load(const std::string &program);
  std::optional<pid_t> receiveId() const;
  void stop();

  std::filesystem::path library_;
  std::string hitLog_;
  unsigned uses_ = 0;
  bool wasLoaded_ = false;
  pid_t id_ = 0;
  Descriptor socket_;
};

} // namespace lockstep::oracle
