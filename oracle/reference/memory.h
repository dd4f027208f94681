#pragma once

#include "oracle/reference/cell.h"
#include "oracle/reference/fault.h"

#include <lockstep/module.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::oracle {

enum class Region : uint8_t { Stack, Heap, Global, Function, Label };
enum class Access : bool { Read, Write };

/// Something that has an address.
struct Object {
  std::vector<Cell> cells;
  /// The id that names it now. It changes on release, which is how a dangling pointer shows.
  uint32_t id = 0;
  /// The index of the global or function. For a label, that of its function.
  uint32_t owner = 0;
  Block label;
  /// How many spill slots `bind` has lent from it.
  uint32_t loans = 0;
  Region region = Region::Stack;
  uint8_t alignmentBits = 0;
  bool allocated = false;
  bool readOnly = false;
  /// Before `lifetime.start` or after `lifetime.end`.
  bool dead = false;
  /// Its function has made a `tail` call that has not returned.
  bool hidden = false;
  bool written = false;
};

/// All the objects of one run, which its threads share. A copy is a snapshot.
class Memory {
public:
  /// The module's globals must `fit`.
  explicit Memory(const Module &module);
  static bool fits(const Module &module, uint64_t bytes);

  /// Back to the globals' initial contents, with nothing allocated.
  void reset();

  Lane addressOf(const Address &address) const;
  /// Makes an address for a block. All labels must come before the first allocation.
  Lane addLabel(FunctionId function, Block block);
  /// The global or defined function that a pointer leads into, which an engine can tell too.
  std::optional<Address> symbolOf(const Lane &pointer) const;
  std::span<const Cell> contents(GlobalId global) const { return objects_[global.index + 1].cells; }

  /// Uninitialised, on the stack or the heap.
  Checked<Lane> allocate(Region region, uint64_t size, uint64_t alignment);
  Checked<> release(uint32_t id);
  /// Null if `id` is 0 or its object has been released.
  const Object *find(uint32_t id) const {
    const Object &object = objects_[id & kIndexMask];
    return object.id == id && object.allocated ? &object : nullptr;
  }
  Object *find(uint32_t id) { return const_cast<Object *>(std::as_const(*this).find(id)); }

  /// The cells behind a pointer, if the access is defined.
  Checked<Cell *> access(const Lane &pointer, uint64_t size, uint64_t alignment, Access access) {
    Object *object = find(pointer.object);
    if (object == nullptr || !permits(*object, pointer, size, alignment, access)) [[unlikely]] {
      return std::unexpected(explainRefusal(pointer, size, alignment));
    }
    object->written |= access == Access::Write;
    return object->cells.data() + static_cast<uint64_t>(pointer.bits);
  }
  /// The same, for a size that the program chooses and must pay for.
  Checked<std::span<Cell>> accessBulk(const Lane &pointer, uint64_t size, Access access,
                                      uint64_t alignment = 1);

  /// Whether the pointer is within its object or one past its end.
  bool isInBounds(const Lane &pointer) const {
    const Object *object = find(pointer.object);
    return object != nullptr && pointer.bits <= object->cells.size();
  }
  /// Whether pointers into two different objects differ wherever those lie.
  bool certainlyDiffer(const Lane &a, const Lane &b) const;

  /// The cost of this run's allocations and bulk accesses, in instructions.
  uint64_t work() const { return bulkBytes_ / kBytesPerStep; }
  void charge(uint64_t bytes) { bulkBytes_ += bytes; }

  /// "@table, of 16 bytes".
  std::string describe(uint32_t id) const;

  // Between values and cells.
  void load(const Cell *cells, Type type, Lane *lanes) const;
  void store(Cell *cells, Type type, const Lane *lanes);
  /// As results and snapshots are laid out, in `ir::unpackedSize` cells.
  void storeUnpacked(Cell *cells, Type type, const Lane *lanes);
  Lane loadLane(const Cell *cells, Type element) const;

private:
  /// An id is an index into `objects_`, and above that a count of the entry's reuses.
  static constexpr unsigned kIndexBits = 21;
  static constexpr uint32_t kIndexMask = (1U << kIndexBits) - 1;
  static constexpr uint64_t kBytesPerStep = 32;

  static bool isAligned(const Object &object, const Lane &pointer, uint64_t alignment) {
    const uint64_t lowBits = static_cast<uint64_t>(pointer.bits) | 1ULL << object.alignmentBits;
    return (lowBits & (alignment - 1)) == 0;
  }
  static bool isWithin(const Object &object, const Lane &pointer, uint64_t size) {
    return pointer.bits + size <= object.cells.size();
  }
  static bool touchesLoan(const Object &object, const Lane &pointer, uint64_t size);
  static bool permits(const Object &object, const Lane &pointer, uint64_t size, uint64_t alignment,
                      Access access) {
    return isWithin(object, pointer, size) && isAligned(object, pointer, alignment) &&
           !object.dead && !object.hidden && (!object.readOnly || access == Access::Read) &&
           (object.loans == 0 || !touchesLoan(object, pointer, size));
  }
  Fault explainRefusal(const Lane &pointer, uint64_t size, uint64_t alignment) const;

  Object &addObject(Region region, uint32_t owner);
  void initialise(GlobalId id);
  void storeLane(Cell *cells, Type element, const Lane &lane);
  Lane pointerTo(uint32_t id, int64_t offset) const;

  const Module *module_;
  /// Nothing, then globals, functions and labels, then the stack and the heap.
  std::vector<Object> objects_;
  /// By region, as a dangling pointer must still tell the stack from the heap.
  std::array<std::vector<uint32_t>, 2> unused_;
  /// Entries for the stack or heap that are not in `unused_`.
  uint32_t taken_ = 0;
  uint64_t bulkBytes_ = 0;
  uint16_t serial_ = 0;
};

/// Whether `count` cells from `cells` on are, in order, all that one store marked.
bool isMarkedRun(const Cell *cells, unsigned count, Cell::Mark mark);

} // namespace lockstep::oracle
