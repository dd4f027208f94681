#pragma once

#include "oracle/machine/threads/processor.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// A schedule under which compiled threads go wrong.
struct BadSchedule {
  std::optional<Outcome> outcome;
  /// Why there is no outcome, such as "a thread never ends".
  std::string mishap;
  /// Whether the threads only run one after another, so that the fault is not one of atomicity.
  bool serial = false;
  /// Each thread's instructions, and the order in which their accesses take effect.
  std::string text;
  /// The same for herd7, or empty.
  std::string litmusTest;
};

struct Exploration {
  std::optional<BadSchedule> bad;
  /// Empty, or why some schedules were left out.
  std::string incomplete;
  uint32_t states = 0;
  /// Each distinct one that was reached.
  std::vector<Outcome> outcomes;
};

/// Tries every schedule that the architecture allows for the threads' machine code, on one core.
/// The same code always gives the same answer. `onProgress` is called every few milliseconds.
Exploration exploreSchedules(const Module &module, RaceCode &code, std::span<const Call> threads,
                             llvm::function_ref<bool(const Outcome &)> isRight,
                             llvm::function_ref<void()> onProgress);

} // namespace lockstep::oracle
