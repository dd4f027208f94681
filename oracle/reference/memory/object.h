#pragma once

#include "oracle/reference/memory/cell.h"

#include <lockstep/module.h>

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

enum class Region : uint8_t { Stack, Heap, Global, Function, Label };

/// A global, a function or a block whose address is taken.
struct Symbol {
  std::string_view name;
  Region region = Region::Global;
  /// Of a function or a label: its routine.
  uint32_t routine = 0;
  /// Of a label: the block's number.
  uint32_t block = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  bool readOnly = false;
  /// False where its address may be another's too, or a stand-in's: `unnamed_addr`, host functions.
  bool hasOwnAddress = true;
  /// It belongs to the stubs, so to the program it is inaccessible memory.
  bool isOutside = false;
  /// What it is in the case's module, if anything.
  Address id;
};

/// Something that has an address.
struct Object {
  std::vector<Cell> cells;
  /// Empty, or for each byte what type-based metadata and `invariant` have said: see `TypeClaims`.
  std::vector<uint16_t> claims;
  /// The id that names it now. It changes on release, which is how a dangling pointer shows.
  uint32_t id = 0;
  /// Counts allocations, so that a call's own objects can be told from older ones.
  uint32_t birth = 0;
  /// How many spill slots `bind` has lent from it.
  uint32_t loans = 0;
  /// All that was written in this run lies between these.
  uint32_t writtenBegin = std::numeric_limits<uint32_t>::max();
  uint32_t writtenEnd = 0;
  Region region = Region::Stack;
  uint8_t alignmentBits = 0;
  bool allocated = false;
  bool readOnly = false;
  /// Before `lifetime.start` or after `lifetime.end`.
  bool dead = false;
  /// Its function has made a `tail` call that has not returned.
  bool hidden = false;
  /// A global whose initialiser has no meaning here.
  bool unknown = false;

  bool isWritten() const { return writtenBegin < writtenEnd; }
  bool isOrdinary() const { return !dead && !hidden && !unknown && loans == 0 && claims.empty(); }
};

enum class Access : bool { Read, Write };

/// What an instruction says of its access.
struct Use {
  /// Its `!tbaa` tag, or 0.
  uint16_t typeTag = 0;
  bool isVolatile = false;
  bool isAtomic = false;
  /// An atomic that orders other accesses.
  bool synchronises = false;
  bool isInvariant = false;

  bool isOrdinary() const { return typeTag == 0 && !isVolatile && !isAtomic && !isInvariant; }
};

/// What is left of a pointer that a call has kept.
enum class Capture : uint8_t { Nothing, Address, ReadAccess, Everything };

/// A pointer as one call got it for an argument. Whatever is computed from it keeps the view, which
/// is how the reference knows what an access is based on.
struct View {
  uint32_t object = 0;
  /// The view that the caller had, or 0.
  uint32_t parent = 0;
  int64_t offset = 0;
  /// Set when the call ends.
  Capture left = Capture::Everything;
  /// Memory may hold it, so its number cannot be used again.
  bool stored = false;
};

/// The view of a pointer that was made from a number, and so may be based on anything.
inline constexpr uint32_t kAnyView = 1;

} // namespace lockstep::oracle
