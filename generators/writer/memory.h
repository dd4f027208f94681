#pragma once

#include "generators/writer/scribe.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lockstep::generators {

/// Bytes that may be read and written at any type. All of them are initialised, and stay so:
/// neither padding bits nor a NaN with unspecified bits is ever stored there.
struct Region {
  Value pointer;
  uint32_t size = 0;
  uint16_t alignment = 1;
};

/// Writes accesses to the regions that are in scope. Regions may overlap.
class Memory {
public:
  /// No region is smaller.
  static constexpr uint32_t kMinRegionSize = 16;

  explicit Memory(Scribe &scribe);

  void add(const Region &region) { regions_.push_back(region); }
  /// Adds the global, and perhaps pointer arguments that alias it.
  void addGlobal(GlobalId global);
  /// Initialises new memory and adds it.
  void addBlank(const Region &region);
  Region addSlot(uint32_t size);
  size_t openScope() const { return regions_.size(); }
  void closeScope(size_t scope) { regions_.resize(scope); }

  /// A value below `bound`, such as a loop's counter, that makes a good index. It may be no value.
  struct Counter {
    Value value;
    uint32_t bound = 0;
  };
  Counter counter;

  /// `size` bytes, at a constant or computed offset in some region.
  Region place(uint32_t size, uint16_t alignment = 1);

  // Each of these is one statement.
  void load();
  void store();
  /// Loads, computes, and stores to the same place.
  void update();
  /// `memcpy`, `memmove` or `memset`.
  void copyOrFill();
  /// A variable of any type in a slot of its own, written and read back.
  void spill();
  /// Chooses between pointers, or passes one through memory or an integer.
  void derivePointer();
  /// Compares or subtracts two pointers into one region.
  void comparePointers();

private:
  Region pickRegion(uint32_t size, uint16_t alignment);
  Region placeIn(const Region &region, uint32_t size, uint16_t alignment);
  Value offsetBy(Value pointer, Value index, uint32_t scale);
  Value index(uint32_t count);
  Value indexWithLostBits(uint32_t count);
  Type accessType();
  MemoryOptions options(const Region &place, Type type);
  void storeTo(const Region &place, Value value);

  Scribe &scribe_;
  Builder &builder_;
  Random &random_;
  bool volatiles_;
  std::vector<Region> regions_;
};

} // namespace lockstep::generators
