#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace lockstep::jit {

/// The names that a module defines, in one allocation: a host may keep a great many modules.
class SymbolTable {
public:
  struct Symbol {
    std::string_view name;
    /// A global has its address here, and no bytes.
    std::span<uint8_t> instructions;
  };

  SymbolTable() = default;
  /// Sorts them.
  explicit SymbolTable(std::span<Symbol> symbols);

  /// Null for an unknown name.
  std::span<uint8_t> find(std::string_view name) const;

private:
  struct Entry {
    uint8_t *address;
    uint32_t size;
    uint32_t nameEnd;
  };

  std::string_view nameOf(const Entry &entry) const;

  /// By name, and then the names themselves in the room of further entries.
  std::unique_ptr<Entry[]> entries_;
  uint32_t count_ = 0;
};

} // namespace lockstep::jit
