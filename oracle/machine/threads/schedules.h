#pragma once

#include "oracle/engine/machine_code.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// A schedule under which compiled threads go wrong.
struct BadSchedule {
  /// Nothing if they never end.
  std::optional<Outcome> outcome;
  /// Whether the threads only run one after another, so that the fault is not one of atomicity.
  bool serial = false;
  /// The interleaving beside the disassembly.
  std::string text;
};

struct Exploration {
  std::optional<BadSchedule> bad;
  /// Empty, or why some schedules were left out.
  std::string incomplete;
  uint32_t states = 0;
  /// Each distinct one that was reached.
  std::vector<Outcome> outcomes;
};

/// Tries every schedule that x86 allows for the threads' machine code, on one core. The same code
/// always gives the same answer. `onProgress` is called every few milliseconds.
Exploration exploreSchedules(const Module &module, MachineCode &artifact,
                             std::span<const Call> threads,
                             llvm::function_ref<bool(const Outcome &)> isRight,
                             llvm::function_ref<void()> onProgress);

} // namespace lockstep::oracle
