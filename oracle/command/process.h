#pragma once

#include "oracle/worker/descriptor.h"

#include <lockstep/result.h>

#include <sys/types.h>

#include <chrono>
#include <cstdint>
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

  /// CPU time, with that of its children. It may stay blocked for as long again.
  double cpuSeconds = kUsualSeconds;
  uint64_t outputBytes = uint64_t{16} << 20U;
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

/// A running program that is read a line at a time, and never outlives this object.
class Process {
public:
  enum class Errors : uint8_t { Apart, AmongOutput };

  /// It starts in `folder`, which is also where it is told to keep temporary files. If it cannot
  /// be started, it has no output and `finish` says why.
  Process(const Command &command, const std::filesystem::path &folder, ProcessLimits limits,
          Errors errors);
  Process(const Process &) = delete;
  Process(Process &&) = delete;
  Process &operator=(const Process &) = delete;
  Process &operator=(Process &&) = delete;
  ~Process();

  /// All of its input. It is written while output is awaited, so that neither side blocks.
  void send(std::string input);
  /// Nothing once the output has ended, or a limit is passed.
  std::optional<std::string> readLine();
  /// Lets it have its limits again from now on.
  void renewLimits();
  /// Discards the rest of the output, and waits for the end.
  Ending finish();
  const std::string &errors() const { return errors_; }

private:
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

  std::optional<std::string> input_;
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

/// Runs a program with no input. Lines for which `takeLine` returns true are left out of the
/// output.
Completion runToEnd(const Command &command, const std::filesystem::path &folder,
                    ProcessLimits limits,
                    const std::function<bool(std::string_view)> &takeLine = {});

} // namespace lockstep::oracle
