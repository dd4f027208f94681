#pragma once

#include "oracle/case/outcome.h"
#include "oracle/reference/memory/memory.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The state of a run that belongs to no one thread. A copy is a snapshot.
struct World {
  explicit World(Memory initial) : memory(std::move(initial)) {}

  void reset() {
    memory.reset();
    output.clear();
    exits.clear();
    recordedBytes = 0;
    heapBytes = 0;
    steps = 0;
    freezes = 0;
  }

  Memory memory;
  std::string output;
  std::vector<Exit<Pattern>> exits;
  /// Of output and exits together.
  uint64_t recordedBytes = 0;
  uint64_t heapBytes = 0;
  uint64_t steps = 0;
  /// Numbers the values that `freeze` has chosen.
  uint32_t freezes = 0;
};

} // namespace lockstep::oracle
