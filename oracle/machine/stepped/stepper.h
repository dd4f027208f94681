#pragma once

#include "oracle/case/outcome.h"

#include <llvm/Support/Memory.h>
#include <signal.h>
#include <ucontext.h>

#include <cstdint>
#include <mutex>
#include <span>
#include <string>

// Runs compiled code one instruction at a time, with the trap flag. The code has a stack of its
// own, where the kernel saves its registers at each trap, and the handler goes straight back to
// whoever asked for the step. So the top of that stack is the whole state of the thread: copying
// it back later makes the thread go on from there again.
namespace lockstep::oracle {

/// While it lives, SIGTRAP belongs to steppers on this thread.
class TrapHandler {
public:
  TrapHandler();
  TrapHandler(const TrapHandler &) = delete;
  TrapHandler(TrapHandler &&) = delete;
  TrapHandler &operator=(const TrapHandler &) = delete;
  TrapHandler &operator=(TrapHandler &&) = delete;
  ~TrapHandler();

private:
  std::unique_lock<std::mutex> lock_;
  struct sigaction previous_{};
};

class Stepper {
public:
  /// Stands before the first instruction of `entry(in, out)`. `in` must outlive it.
  Stepper(const TrapHandler &handler, const void *entry, const void *in, size_t outSize);

  void step();
  bool hasEnded() const;
  const mcontext_t &registers() const;
  /// What `out` holds.
  std::span<const uint8_t> results() const { return {top() - outRoom_, outSize_}; }
  bool isOnStack(uint64_t address) const;

  Bytes save() const { return {frame_, top()}; }
  void restore(const Bytes &saved);
  /// Equal for states that go on alike: registers and the live part of the stack.
  std::string key() const;

private:
  uint8_t *top() const;

  llvm::sys::OwningMemoryBlock stack_;
  size_t outSize_;
  size_t outRoom_;
  /// The signal frame of the last trap.
  uint8_t *frame_ = nullptr;
};

} // namespace lockstep::oracle
