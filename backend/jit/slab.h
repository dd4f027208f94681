#pragma once

#include "backend/codegen/machine/machine.h"
#include "backend/jit/pages.h"
#include "backend/jit/registered_table.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::jit {

/// The bytes that a slot has for each section, and for the program that unwinds its code.
struct Shape {
  BySection<uint32_t> sections;
  uint32_t program = 0;

  /// The class of a module with these needs, or nothing if it is too large to share pages.
  static std::optional<Shape> fitting(const BySection<uint32_t> &sizes, size_t program);

  uint32_t slotsInSlab() const;
  auto operator<=>(const Shape &) const = default;
};

/// Shared pages that are cut into slots of one shape, each for one module.
///
/// The unwinder's list of tables is slow when it is long, and a table cannot grow. So a slab has
/// one table from the start, with an entry for each slot, and a module only fills in the program of
/// its entry. No thread reads that before the slot's code runs.
class Slab {
public:
  Slab(const Shape &shape, Pages pages, const codegen::Platform &platform);

  const Shape &shape() const { return shape_; }
  bool hasRoom() const { return !free_.empty(); }
  /// Whether all its slots can be taken.
  bool isAllFree() const { return free_.size() == shape_.slotsInSlab(); }

  /// The slot's variables and constants hold zeros.
  uint16_t take(std::span<const uint8_t> program);
  /// Wipes it.
  void giveBack(uint16_t slot);
  Places placesOf(uint16_t slot) const;
  void stopWriting() { pages_.stopWriting(); }

private:
  codegen::UnwindTable makeTable(const codegen::EntryFrame &entryFrame);

  Shape shape_;
  Pages pages_;
  uint8_t trapByte_;
  /// The next to be taken is the last.
  std::vector<uint16_t> free_;
  /// In the table.
  size_t firstProgram_ = 0;
  size_t entrySize_ = 0;
  RegisteredTable table_;
};

} // namespace lockstep::jit
