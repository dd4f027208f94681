#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace lockstep::oracle {

/// Of a process together with all that it has started.
struct TreeUsage {
  double cpuSeconds = 0;
  uint64_t residentBytes = 0;
  /// Whether any thread is running, or is only waiting for a core or a disk.
  bool busy = false;
};

TreeUsage measureTree(pid_t root);

std::vector<pid_t> childrenOf(pid_t parent);

/// Of this process, and of the children that it has waited for.
double cpuSecondsSoFar();

} // namespace lockstep::oracle
