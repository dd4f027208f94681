#pragma once

#include "backend/ir/scratch.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Call frame information as DWARF defines it, in the form of an `.eh_frame` section. The *frame
// address* is the value that the stack pointer had before the call. Registers have DWARF's numbers.
namespace lockstep::codegen {

/// What holds from one offset of the module's code on.
struct FrameRule {
  enum class Kind : uint8_t {
    FrameAddress, ///< It is `reg` plus `distance`.
    Saved,        ///< The caller's `reg` lies `distance` bytes below the frame address.
    Unsaved,      ///< The caller's `reg` is in that register.
  };

  uint32_t offset = 0;
  Kind kind{};
  uint8_t reg = 0;
  uint32_t distance = 0;
};

/// What holds when any function is entered.
struct EntryFrame {
  uint8_t stackPointer = 0;
  uint8_t returnAddress = 0;
  std::span<const FrameRule> rules;
};

/// The instructions that give the rules for one stretch of code.
class FrameProgram {
public:
  /// `start` is the offset at which the stretch begins.
  FrameProgram(const EntryFrame &entry, uint32_t start)
      : location_(start), stackPointer_(entry.stackPointer) {}

  /// The rules of the next function. Those of the entry hold again from `followingOffset`, unless
  /// that is 0.
  void addFunction(std::span<const FrameRule> rules, uint32_t followingOffset = 0);

  std::span<const uint8_t> bytes() const { return bytes_; }

private:
  void advanceTo(uint32_t offset);
  void addNumber(uint32_t number);

  ScratchVector<uint8_t> bytes_;
  uint32_t location_;
  uint8_t stackPointer_;
};

class UnwindTable {
public:
  /// How an entry gives the start of its code: in 64 bits, or in 32 and counted from that field.
  enum class Addresses : uint8_t { Absolute, Relative };

  /// The offsets of an entry's parts in the table.
  struct Entry {
    size_t start = 0;
    size_t program = 0;
  };

  UnwindTable(const EntryFrame &entry, Addresses addresses);

  /// The program is padded with zeros, which do nothing.
  Entry add(uint64_t start, uint32_t size, std::span<const uint8_t> program);
  /// A table in memory needs this mark at its end. For a section, the linker adds it.
  void terminate() { addWord(0, sizeof(uint32_t)); }

  std::vector<uint8_t> bytes;

private:
  void addWord(uint64_t word, size_t size);
  void finishRecord(size_t record, std::span<const uint8_t> program);

  Addresses addresses_;
};

} // namespace lockstep::codegen
