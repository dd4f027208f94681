#include "backend/codegen/unwind_table.h"

#include "backend/ir/bits.h"

#include <cstring>
#include <limits>

namespace lockstep::codegen {
namespace {

// DW_CFA_*. The first three take their first operand in their low six bits.
constexpr uint8_t kAdvance = 0x40;
constexpr uint8_t kOffset = 0x80;
constexpr uint8_t kRestore = 0xc0;
constexpr uint8_t kAdvanceByByte = 0x02;
constexpr uint8_t kAdvanceByWord = 0x04;
constexpr uint8_t kRememberState = 0x0a;
constexpr uint8_t kRestoreState = 0x0b;
constexpr uint8_t kDefineFrame = 0x0c;
constexpr uint8_t kDefineFrameOffset = 0x0e;

// DW_EH_PE_*.
constexpr uint8_t kAbsolutePointer = 0x00;
constexpr uint8_t kRelativeSigned32 = 0x1b;

/// Saved registers lie whole words below the frame address: -8, as a signed LEB128 number.
constexpr uint32_t kSavedUnit = 8;
constexpr uint8_t kDataAlignment = 0x78;

} // namespace

void FrameProgram::addFunction(std::span<const FrameRule> rules, uint32_t followingOffset) {
  if (rules.empty()) {
    return;
  }
  constexpr size_t kUsualRuleSize = 4;
  if (bytes_.empty()) {
    bytes_.reserve(rules.size() * kUsualRuleSize);
  }
  if (followingOffset != 0) {
    bytes_.push_back(kRememberState);
  }
  uint8_t base = stackPointer_;
  for (const FrameRule &rule : rules) {
    advanceTo(rule.offset);
    switch (rule.kind) {
    case FrameRule::Kind::FrameAddress:
      bytes_.push_back(rule.reg == base ? kDefineFrameOffset : kDefineFrame);
      if (rule.reg != base) {
        addNumber(base = rule.reg);
      }
      addNumber(rule.distance);
      break;
    case FrameRule::Kind::Saved:
      bytes_.push_back(kOffset | rule.reg);
      addNumber(rule.distance / kSavedUnit);
      break;
    case FrameRule::Kind::Unsaved:
      bytes_.push_back(kRestore | rule.reg);
      break;
    }
  }
  if (followingOffset != 0) {
    advanceTo(followingOffset);
    bytes_.push_back(kRestoreState);
  }
}

void FrameProgram::advanceTo(uint32_t offset) {
  const uint32_t distance = offset - location_;
  location_ = offset;
  if (distance > std::numeric_limits<uint8_t>::max()) {
    bytes_.push_back(kAdvanceByWord);
    for (unsigned byte = 0; byte < sizeof distance; ++byte) {
      bytes_.push_back(static_cast<uint8_t>(distance >> (byte * kBitsPerByte)));
    }
  } else if (distance >= kAdvance) {
    bytes_.push_back(kAdvanceByByte);
    bytes_.push_back(static_cast<uint8_t>(distance));
  } else if (distance != 0) {
    bytes_.push_back(static_cast<uint8_t>(kAdvance | distance));
  }
}

/// As an unsigned LEB128 number.
void FrameProgram::addNumber(uint32_t number) {
  constexpr uint32_t kMore = 0x80;
  for (; number >= kMore; number /= kMore) {
    bytes_.push_back(static_cast<uint8_t>(number | kMore));
  }
  bytes_.push_back(static_cast<uint8_t>(number));
}

/// Starts with the record that all entries share.
UnwindTable::UnwindTable(const EntryFrame &entry, Addresses addresses) : addresses_(addresses) {
  constexpr uint8_t kVersion = 1;
  constexpr uint8_t kCodeAlignment = 1;
  constexpr uint8_t kAugmentationSize = 1;
  // The length, and the zero that marks a shared record.
  addWord(0, 2 * sizeof(uint32_t));
  // "zR": the record says how addresses are encoded.
  bytes.insert(bytes.end(), {kVersion, 'z', 'R', 0, kCodeAlignment, kDataAlignment,
                             entry.returnAddress, kAugmentationSize});
  bytes.push_back(addresses == Addresses::Absolute ? kAbsolutePointer : kRelativeSigned32);
  // Here no register is the base yet.
  FrameProgram program({.stackPointer = std::numeric_limits<uint8_t>::max()}, 0);
  program.addFunction(entry.rules);
  finishRecord(0, program.bytes());
}

UnwindTable::Entry UnwindTable::add(uint64_t start, uint32_t size,
                                    std::span<const uint8_t> program) {
  const size_t record = bytes.size();
  const size_t width = addresses_ == Addresses::Absolute ? sizeof(uint64_t) : sizeof(uint32_t);
  addWord(0, sizeof(uint32_t));
  // The distance back to the shared record.
  addWord(bytes.size(), sizeof(uint32_t));
  Entry entry{.start = bytes.size()};
  addWord(start, width);
  addWord(size, width);
  // The size of the augmentation.
  bytes.push_back(0);
  entry.program = bytes.size();
  finishRecord(record, program);
  return entry;
}

void UnwindTable::addWord(uint64_t word, size_t size) {
  bytes.resize(bytes.size() + size);
  std::memcpy(&bytes[bytes.size() - size], &word, size);
}

void UnwindTable::finishRecord(size_t record, std::span<const uint8_t> program) {
  bytes.insert(bytes.end(), program.begin(), program.end());
  bytes.resize(ir::alignUp(bytes.size(), sizeof(uint32_t)));
  const auto length = static_cast<uint32_t>(bytes.size() - record - sizeof(uint32_t));
  std::memcpy(&bytes[record], &length, sizeof length);
}

} // namespace lockstep::codegen
