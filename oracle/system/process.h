#pragma once

#include "oracle/system/descriptor.h"

#include <lockstep/result.h>

#include <sys/types.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <expected>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// A program and its arguments.
using Command = std::vector<std::string>;

struct ProcessLimits {
  static constexpr double kUsualSeconds = 60;
  static constexpr uint64_t kUsualOutputBytes = uint64_t{16} * 1024 * 1024;

  /// CPU time, with that of its children. It may stay blocked for as long again.
  double cpuSeconds = kUsualSeconds;
  uint64_t outputBytes = kUsualOutputBytes;
};

struct Ending {
  enum class Kind : uint8_t { Exited, Signalled, Hung, Flooded, NotStarted };

  Kind kind = Kind::Exited;
  /// The exit status, the signal, or `errno`.
  int number = 0;

  bool succeeded() const { return kind == Kind::Exited && number == 0; }
  /// "exit status 1", "SIGSEGV".
  std::string describe() const;
};

class ToolServer;

/// Starts a program in `folder`, which is also where it is told to keep temporary files. `streams`
/// become its standard input, output and error. The error is an `errno`.
std::expected<pid_t, int> spawn(Command command, const std::filesystem::path &folder,
                                std::array<int, 3> streams,
                                std::vector<std::string> variables = {});

/// A running program that is read a line at a time, and never outlives this object.
class Process {
public:
  /// If it cannot be started, it has no output and `finish` says why.
  Process(const Command &command, const std::filesystem::path &folder, ProcessLimits limits);
  /// With no input, and with its errors among its output. `server` may be null.
  Process(const Command &command, const std::filesystem::path &folder, ProcessLimits limits,
          ToolServer *server);
  Process(const Process &) = delete;
  Process(Process &&) = delete;
  Process &operator=(const Process &) = delete;
  Process &operator=(Process &&) = delete;
  ~Process();

  /// More input. It is written while output is awaited, so that neither side blocks.
  void send(std::string_view input);
  /// Once what was sent has been written.
  void closeInput();
  /// Nothing once the output has ended, or a limit is passed.
  std::optional<std::string> readLine();
  /// These count from now on.
  void renewLimits(ProcessLimits limits);
  /// Discards the rest of the output, and waits for the end.
  Ending finish();
  const std::string &errors() const { return errors_; }

private:
  void adopt(std::expected<pid_t, int> started);
  void transfer();
  void writeInput();
  void receive(Descriptor &from, std::string &into);
  void checkOn(std::chrono::duration<double> waited);
  void stop(Ending::Kind reason);

  ProcessLimits limits_;
  pid_t id_ = 0;
  std::optional<Ending> ending_;
  Descriptor inputPipe_;
  Descriptor outputPipe_;
  Descriptor errorPipe_;

  std::string input_;
  bool inputEnds_ = false;
  size_t inputSent_ = 0;
  std::string output_;
  size_t outputTaken_ = 0;
  std::string errors_;

  uint64_t received_ = 0;
  /// CPU time when it was first measured since the limits were renewed.
  std::optional<double> cpuAtStart_ = 0;
  double latestCpu_ = 0;
  double blockedSeconds_ = 0;
};

struct Completion {
  Ending ending;
  /// Both streams.
  std::string output;
};

/// Returns whether to leave the line out of the output.
using LineTaker = std::function<bool(std::string_view line)>;

/// Runs a program with no input.
Completion runToEnd(const Command &command, const std::filesystem::path &folder,
                    ProcessLimits limits, const LineTaker &takeLine = {},
                    ToolServer *server = nullptr);

} // namespace lockstep::oracle
