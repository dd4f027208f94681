#pragma once

#include "oracle/system/process_tree.h"
#include "oracle/worker/logbook.h"
#include "oracle/worker/worker_setup.h"

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>

namespace lockstep::oracle {

enum class Overrun : uint8_t { CpuTime, Blocked, Memory };

/// Decides from outside when a worker has hung. Time spent waiting for a core never counts, so a
/// loaded machine causes no alarm.
class Watchdog {
public:
  /// `hangSeconds` is a shorter limit on compiling and running, whatever the size of the case.
  Watchdog(pid_t worker, const Logbook &logbook, const WorkerLimits &limits,
           std::optional<double> hangSeconds)
      : worker_(worker), logbook_(&logbook), limits_(limits), hangSeconds_(hangSeconds) {}

  /// How long to wait before each call of `inspect`.
  std::chrono::milliseconds interval() const;
  std::optional<Overrun> inspect();
  /// The CPU time that was seen to go into the present activity.
  double spentSeconds() const { return latest_.cpuSeconds - start_.cpuSeconds; }

private:
  double allowedSeconds(const Progress &progress) const;

  pid_t worker_;
  const Logbook *logbook_;
  WorkerLimits limits_;
  std::optional<double> hangSeconds_;
  std::optional<uint64_t> sequence_;
  TreeUsage start_;
  TreeUsage latest_;
  std::chrono::duration<double> asleep_{};
};

} // namespace lockstep::oracle
