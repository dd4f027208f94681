#pragma once

#include <lockstep/op.h>

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

// Decides whether the interleavings of a race are all that the memory model allows it. That is so
// for a program without data races if
//  - between two seq_cst fences, a thread either keeps to one shared atomic or uses only seq_cst,
//  - an `unordered` access is the thread's only one to that atomic there, and
//  - if plain data is shared, each read of a shared atomic acquires and each write releases.
// The test is sufficient and not necessary. Shared means used by two threads, and written.
namespace lockstep::oracle {

struct Location {
  uint32_t global = 0;
  uint32_t offset = 0;
  uint32_t size = 0;

  bool overlaps(const Location &other) const {
    return global == other.global && offset < other.offset + other.size &&
           other.offset < offset + size;
  }
  auto operator<=>(const Location &) const = default;
};

/// An access to a global, by an instruction of the IR.
struct GlobalAccess {
  Location location;
  /// `None` for a plain access. For `cmpxchg`, the weaker in effect of its two.
  Ordering ordering = Ordering::None;
  bool reads = false;
  bool writes = false;
  /// Whether it acquires if it reads, and releases if it writes.
  bool synchronises = false;

  bool isAtomic() const { return ordering != Ordering::None; }
  bool conflictsWith(const GlobalAccess &other) const {
    return (writes || other.writes) && location.overlaps(other.location);
  }
  auto operator<=>(const GlobalAccess &) const = default;
};

class Sharing {
public:
  /// `sinceFence` holds the thread's atomic accesses since its last seq_cst fence, and gains this.
  void record(uint32_t thread, const GlobalAccess &access, std::vector<GlobalAccess> &sinceFence);

  /// Whether two threads use overlapping atomics of different extents, which has no meaning.
  bool mixesSizes() const;
  bool isSequentiallyConsistent() const;

private:
  bool isShared(const Location &location) const;

  /// With the threads that make each, as bits.
  std::map<GlobalAccess, uint32_t> accesses_;
  /// Atomics whose accesses by one thread may take effect out of order.
  std::set<std::pair<Location, Location>> unorderedPairs_;
};

} // namespace lockstep::oracle
