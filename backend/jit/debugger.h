#pragma once

#include <cstdint>
#include <vector>

namespace lockstep::jit {

/// A symbol file that gdb knows while this lives. Make and end it under the process's lock.
class DebuggerEntry {
public:
  /// As "JIT Compilation Interface" in gdb's manual lays it out.
  struct Link {
    Link *next = nullptr;
    Link *previous = nullptr;
    const uint8_t *file = nullptr;
    uint64_t size = 0;
  };

  explicit DebuggerEntry(std::vector<uint8_t> file);
  DebuggerEntry(const DebuggerEntry &) = delete;
  DebuggerEntry &operator=(const DebuggerEntry &) = delete;
  ~DebuggerEntry();

private:
  std::vector<uint8_t> file_;
  Link link_;
};

} // namespace lockstep::jit
