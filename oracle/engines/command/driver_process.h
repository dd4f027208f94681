#pragma once

#include "oracle/case/outcome.h"
#include "oracle/engine/engine.h"
#include "oracle/engines/command/toolchain.h"
#include "oracle/system/folders.h"
#include "oracle/system/process.h"

#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::oracle {

/// One way to run a compiled program.
struct Launch {
  Command command;
  /// 0 if it has no scalable vectors.
  uint32_t vscale = 0;
};

/// The `run` command on what has been compiled in a folder, and the lines that it exchanges with
/// us. docs/engine-files.md has the protocol.
class DriverProcess {
public:
  /// A word, perhaps a number, and bytes. `word` is empty if the line is none of that.
  struct Reply {
    std::string line;
    std::string word;
    uint32_t number = 0;
    Bytes bytes;
  };

  DriverProcess(const Toolchain &toolchain, std::shared_ptr<const WorkFolder> work, Launch launch,
                size_t tableSize)
      : toolchain_(&toolchain), work_(std::move(work)), launch_(std::move(launch)),
        table_(tableSize) {}

  const Target &target() const { return *toolchain_->file().dialect.target; }
  const JunkFreeTypes &junkFree() const { return toolchain_->junkFree(); }
  uint32_t vscale() const { return launch_.vscale; }

  /// Waits for the driver's first line and its canary, so a compiler that runs its own code is
  /// still compiling until then.
  std::expected<void, Failure> start(ProcessLimits limits);
  /// Starts it unless it is running.
  std::expected<void, Failure> resume();
  void stop() { process_.reset(); }
  /// Ends the input, and waits for the end marker.
  std::expected<void, Failure> finish();

  /// Each start changes them.
  uint64_t addressAt(uint32_t position) const { return table_[position]; }
  void send(std::string_view requests) { process_->send(requests); }
  void renewLimits() { process_->renewLimits(toolchain_->file().limits); }
  std::expected<Reply, Failure> nextReply();

private:
  std::expected<void, Failure> awaitGreeting();
  std::expected<void, Failure> checkMachine(std::string_view noise) const;
  std::expected<void, Failure> checkCanary(const std::string &table);
  std::expected<void, Failure> expectLine(std::string_view expected);
  Failure runFailure(const Completion &completion) const;

  const Toolchain *toolchain_;
  std::shared_ptr<const WorkFolder> work_;
  Launch launch_;
  std::vector<uint64_t> table_;
  std::optional<Process> process_;
};

/// For a line that the protocol does not allow.
Failure unreadable(std::string_view line);

} // namespace lockstep::oracle
