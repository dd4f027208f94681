#pragma once

#include "generators/values/random.h"

#include <lockstep/op.h>

#include <cstdint>
#include <vector>

// A litmus test is a cycle of edges. Within a thread an edge is program order. Between threads a
// read sees a write, or misses it, or a write overwrites another. No interleaving goes all the way
// round, so only a reordering can.
namespace lockstep::generators {

struct CycleAccess {
  bool writes = false;
  uint32_t location = 0;
  /// What the cycle asks of the access itself.
  bool acquires = false;
  bool releases = false;
  bool isSequential = false;
};

struct CycleThread {
  /// One, or two of different locations.
  std::vector<CycleAccess> accesses;
  /// Between the two, or `None`.
  Ordering fence = Ordering::None;
};

struct Cycle {
  std::vector<CycleThread> threads;
  uint32_t locationCount = 0;
};

/// Most have the least ordering that forbids them, so that any that is lost shows. The rest have
/// some left out, and try the model itself.
Cycle drawCycle(Random &random);

} // namespace lockstep::generators
