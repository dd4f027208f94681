#pragma once

#include <lockstep/result.h>

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Memory.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>

namespace lockstep::oracle {

/// The memory of a statically linked program, as it is when that starts, and then a stack.
class ProgramImage {
public:
  static constexpr uint64_t kStackSize = uint64_t{1} << 17U;

  static Result<ProgramImage> load(const std::filesystem::path &file);

  uint64_t base() const { return base_; }
  uint64_t end() const { return base_ + size_; }
  uint64_t stackBase() const { return end() - kStackSize; }
  bool holds(uint64_t address, uint64_t size) const {
    return address >= base_ && address <= end() && size <= end() - address;
  }
  /// They must be held.
  std::span<uint8_t> bytes(uint64_t address, uint64_t size) const {
    return {static_cast<uint8_t *>(memory_.base()) + (address - base_), size};
  }

  /// 0 if there is no such symbol.
  uint64_t addressOf(std::string_view symbol) const { return symbols_.lookup(symbol); }
  /// The name of a library function for atomics that starts there, or empty.
  std::string_view atomicHelperAt(uint64_t address) const;

private:
  uint64_t base_ = 0;
  uint64_t size_ = 0;
  llvm::sys::OwningMemoryBlock memory_;
  llvm::StringMap<uint64_t> symbols_;
  std::map<uint64_t, std::string> atomicHelpers_;
};

} // namespace lockstep::oracle
