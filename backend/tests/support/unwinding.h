#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace lockstep::samples {

struct Unwinding {
  /// The instructions of compiled code at which the stack was unwound.
  uint64_t instructions = 0;
  /// Empty if it was right at all of them.
  std::string fault;
};

/// Runs `work` one instruction at a time, for at most `steps`. Before each instruction of compiled
/// code, the process's unwinder must find the host's frame, with the stack pointer and the
/// preserved registers that it had when it made the call.
Unwinding unwindEverywhere(const std::function<void()> &work, unsigned pinnedRegisters = 0,
                           uint64_t steps = 100'000);

} // namespace lockstep::samples
