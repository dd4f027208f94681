#pragma once

#include "oracle/machine/threads/race_machine.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// What each thread did under one schedule. It points into the machine.
struct RecordedRun {
  struct Access {
    const ThreadAutomaton::Stop *stop = nullptr;
    const ThreadAutomaton::Transition *taken = nullptr;
    /// When it took effect, from 1. Nothing if it is still pending, or if it failed.
    std::optional<uint32_t> turn;
  };

  struct Path {
    const ThreadAutomaton::Transition *start = nullptr;
    /// In program order.
    std::vector<Access> accesses;
  };

  std::vector<Path> threads;
  uint32_t turns = 0;
  Bytes initialMemory;
  Bytes finalMemory;
};

RecordedRun recordRun(RaceMachine &machine, std::span<const RaceMachine::Move> moves);

} // namespace lockstep::oracle
