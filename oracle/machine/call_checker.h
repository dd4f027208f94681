#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace lockstep::oracle {

/// Thunks that stand between one compiler's callers and another's callees, and hold each side to
/// the System V convention. A thunk leaves arguments and results where they are. It checks the
/// stack's alignment, fills the callee-saved registers with markers and checks them afterwards, and
/// returns with junk in the registers that carry no result. For one thread at a time.
class CallChecker {
public:
  struct Fault {
    size_t callee = 0;
    /// Such as "rbx was not preserved".
    std::string what;
  };

  explicit CallChecker(std::span<void *const> callees);
  CallChecker(const CallChecker &) = delete;
  CallChecker(CallChecker &&) = delete;
  CallChecker &operator=(const CallChecker &) = delete;
  CallChecker &operator=(CallChecker &&) = delete;
  ~CallChecker();

  void *thunk(size_t callee) const;
  /// The first fault since the last time that this was asked.
  std::optional<Fault> takeFault();

private:
  class Thunks;
  std::unique_ptr<Thunks> thunks_;
};

} // namespace lockstep::oracle
