#pragma once

#include "generators/writer/scribe.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace lockstep::generators {

/// Bytes that may be read and written at any type. All of them are initialised, and stay so:
/// neither padding bits nor a NaN with unspecified bits is ever stored there.
struct Region {
  Value pointer;
  uint32_t size = 0;
  uint16_t alignment = 1;
  /// A bit for each object that it may lie in. The lowest is for all that others made.
  uint64_t objects = 1;
};

/// Writes accesses to the regions that are in scope. Regions may overlap.
class Memory {
public:
  /// What a pointer that is passed or derived has behind it.
  static constexpr uint32_t kMinRegionSize = 16;

  explicit Memory(Scribe &scribe);

  void add(const Region &region) { regions_.push_back(region); }
  /// Adds the global, and perhaps pointer arguments that alias it.
  void addGlobal(GlobalId global);
  /// Says that no other region overlaps this one, which is not yet initialised.
  Region asNewObject(Region region);
  /// Initialises new memory and adds it.
  void addBlank(const Region &region);
  Region addSlot(uint32_t size);
  size_t openScope() const { return regions_.size(); }
  void closeScope(size_t scope);

  /// A value below `bound`, such as a loop's counter, that makes a good index. It may be no value.
  struct Counter {
    Value value;
    uint32_t bound = 0;
  };
  Counter counter;
  /// The chance in percent that a place is at, in or beside a recent one.
  uint32_t locality;

  /// `size` bytes, at a constant or computed offset in some region.
  Region place(uint32_t size, uint16_t alignment = 1);
  Region part(const Region &region, uint32_t offset, uint32_t size);
  /// Often that of a recent place, or close to it. It is at most `most`.
  uint32_t drawSize(uint32_t most);
  /// The same bytes, through a pointer in which a compiler may not know them.
  Region disguise(Region region);

  Value loadFrom(const Region &place, Type type);
  void storeTo(const Region &place, Value value);
  void fill(const Region &region, Value byte);
  /// By `memcpy` if they are known to be apart.
  void copy(const Region &to, const Region &from);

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
  /// A place at a constant offset in one of the regions.
  struct Spot {
    size_t region = 0;
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  size_t pickRegion(uint32_t size, uint16_t alignment);
  std::optional<Spot> nearRecentSpot(uint32_t size, uint16_t alignment);
  /// `chosen` is told the constant part of the offset.
  Region placeIn(const Region &region, uint32_t size, uint16_t alignment, Spot *chosen = nullptr);
  Value offsetBy(Value pointer, Value index, uint32_t scale);
  Value index(uint32_t count);
  Value indexWithLostBits(uint32_t count);
  Type accessType();
  Flags drawVolatility();
  MemoryOptions options(const Region &place, Type type);

  Scribe &scribe_;
  Builder &builder_;
  Random &random_;
  bool volatiles_;
  std::vector<Region> regions_;
  std::vector<Spot> spots_;
  unsigned objects_ = 1;
};

} // namespace lockstep::generators
