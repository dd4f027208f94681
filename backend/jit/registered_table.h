#pragma once

#include "backend/codegen/unwind_table.h"

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// libgcc's, which no header declares.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __register_frame(void *table);
extern "C" void __deregister_frame(void *table);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace lockstep::jit {

/// A table that the process's unwinder knows while this lives. Make and end it under the lock.
class RegisteredTable {
public:
  explicit RegisteredTable(codegen::UnwindTable table) {
    table.terminate();
    bytes_ = std::move(table.bytes);
    __register_frame(bytes_.data());
  }
  RegisteredTable(const RegisteredTable &) = delete;
  RegisteredTable &operator=(const RegisteredTable &) = delete;
  ~RegisteredTable() { __deregister_frame(bytes_.data()); }

  std::span<uint8_t> bytes() { return bytes_; }

private:
  std::vector<uint8_t> bytes_;
};

} // namespace lockstep::jit
