#pragma once

#include "oracle/case/outcome.h"
#include "oracle/reference/memory/object.h"
#include "oracle/reference/memory/type_claims.h"
#include "oracle/reference/values/choices.h"
#include "oracle/reference/values/fault.h"

#include <llvm/Support/MathExtras.h>

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::oracle {

class Watches;

/// What a target's data layout says of every value.
struct DataModel {
  unsigned addressBits = kPointerBits;
  bool bigEndian = false;
  /// If not, a `va_list` is one pointer to the next argument.
  bool hasSystemVLists = true;
};

/// All the objects of one run, which its threads share. A copy is a snapshot.
class Memory {
public:
  /// One global of the case that is compared.
  struct Compared {
    /// 0 if the program has lost it.
    uint32_t object = 0;
    uint32_t size = 0;
  };

  Memory(DataModel model, Choices choices, TypeClaims::Apart apart = {});

  // A program adds its symbols, fills the globals, and then calls `keepAsInitial`.
  Lane addSymbol(Symbol symbol);
  void keepAsInitial(std::vector<Compared> compared);

  /// Back to the globals' initial contents, with nothing allocated.
  void reset();

  const DataModel &model() const { return model_; }
  Choices choices() const { return choices_; }
  ValueType pointerType() const { return {Format::Pointer, model_.addressBits}; }

  Lane pointerTo(uint32_t id, int64_t offset = 0) const;
  /// Null for the stack and the heap.
  const Symbol *symbolAt(uint32_t id) const {
    return id < fixed_->symbols.size() ? &fixed_->symbols[id] : nullptr;
  }
  /// The global or defined function that a whole address leads into, which an engine can tell too.
  std::optional<Address> addressIn(const Lane &pointer) const;
  /// Where choices are made, a number that is an object's address becomes a pointer to it.
  Lane located(const Lane &pointer) const;

  /// The globals that are not constant, as they are now.
  void writePatternOfGlobals(Pattern &pattern) const;
  std::span<const Compared> compared() const { return fixed_->compared; }
  bool holdsTheSameAs(const Memory &other) const;
  uint64_t cellCount() const;

  /// Uninitialised, on the stack or the heap.
  Checked<Lane> allocate(Region region, uint64_t size, uint64_t alignment);
  Checked<> release(uint32_t id);
  /// Objects with a greater `birth` have yet to be allocated.
  uint32_t births() const { return births_; }

  /// Null if `id` is 0 or its object has been released.
  const Object *find(uint32_t id) const {
    const Object &object = objects_[id & kObjectIndexMask];
    return object.id == id && object.allocated ? &object : nullptr;
  }
  Object *find(uint32_t id) { return const_cast<Object *>(std::as_const(*this).find(id)); }

  /// The cells behind a pointer, if the access is defined. Those of a read may be a copy, which
  /// lasts until the next read.
  Checked<Cell *> access(const Lane &pointer, uint64_t size, uint64_t alignment, Access access,
                         Use use = {}) {
    Cell *cells = use.isOrdinary() ? accessQuickly(pointer, size, alignment, access) : nullptr;
    return cells != nullptr ? cells : accessCarefully(pointer, size, alignment, access, use);
  }

  /// Null unless the access is defined and no promise has a say in it.
  [[gnu::always_inline]] Cell *accessQuickly(const Lane &pointer, uint64_t size, uint64_t alignment,
                                             Access access) {
    Object *object = find(pointer.object);
    if (object == nullptr || !object->isOrdinary() || pointer.tag != 0 || watches_ != nullptr ||
        !isWithin(*object, pointer, size) || !isAligned(*object, pointer, alignment) ||
        (access == Access::Write && object->readOnly)) [[unlikely]] {
      return nullptr;
    }
    return cellsOf(*object, pointer, size, access);
  }

  /// As `access`, for a size that the program chooses and must pay for.
  Checked<std::span<Cell>> accessBulk(const Lane &pointer, uint64_t size, Access access,
                                      uint64_t alignment = 1, Use use = {});
  Checked<> checkDereferenceable(const Lane &pointer, uint64_t size) const;
  Checked<> checkMayFree(const Lane &pointer) const;
  /// Of output, and whatever else the world outside the program sees.
  Checked<> noteEffect();
  Checked<> setInvariant(const Lane &pointer, uint64_t size, bool invariant);

  /// Whether the pointer is within its object or one past its end.
  bool isInBounds(const Lane &pointer) const {
    const Object *object = find(pointer.object);
    // The size of an object that is gone is not kept.
    return object != nullptr ? pointer.bits <= object->cells.size() : choices_ == Choices::Made;
  }

  /// Whether pointers into two different objects differ wherever those lie.
  bool certainlyDiffer(const Lane &a, const Lane &b) const;

  /// The promises of the calls that the running thread is in. Null if there are none.
  void setWatches(Watches *watches) { watches_ = watches; }
  /// By number.
  std::vector<View> &views() { return views_; }
  const std::vector<View> &views() const { return views_; }

  /// Counts volatile and atomic accesses and other effects, which `mustprogress` asks for.
  uint64_t progress() const { return progress_; }
  void noteProgress() { ++progress_; }

  /// The cost of this run's allocations and bulk accesses, in instructions.
  uint64_t work() const { return bulkBytes_ / kBytesPerStep; }
  void charge(uint64_t bytes) { bulkBytes_ += bytes; }

  /// "@table, which has 16 bytes".
  std::string describe(uint32_t id) const;

  // Between values and cells.
  void load(const Cell *cells, ValueType type, Lane *lanes) const;
  void store(Cell *cells, ValueType type, const Lane *lanes);
  /// As a guard's snapshot is laid out, in `unpackedSize` cells.
  void storeUnpacked(Cell *cells, ValueType type, const Lane *lanes);
  Lane loadLane(const Cell *cells, ValueType element) const;

private:
  static constexpr uint64_t kBytesPerStep = 32;

  /// What no run changes.
  struct Fixed {
    /// By id.
    std::vector<Symbol> symbols;
    /// By id, of the globals that can be written.
    std::vector<std::vector<Cell>> initialCells;
    std::vector<uint32_t> globals;
    std::vector<Compared> compared;
    Pattern initialPattern;
    TypeClaims claims;
  };

  static bool isAligned(const Object &object, const Lane &pointer, uint64_t alignment) {
    const uint64_t lowBits = static_cast<uint64_t>(pointer.bits) | 1ULL << object.alignmentBits;
    return (lowBits & (alignment - 1)) == 0;
  }
  static bool isWithin(const Object &object, const Lane &pointer, uint64_t size) {
    return pointer.bits + size <= object.cells.size();
  }
  static Cell *cellsOf(Object &object, const Lane &pointer, uint64_t size, Access access) {
    const auto offset = static_cast<uint32_t>(pointer.bits);
    if (access == Access::Write) {
      object.writtenBegin = std::min(object.writtenBegin, offset);
      object.writtenEnd = std::max(object.writtenEnd, static_cast<uint32_t>(offset + size));
    }
    return object.cells.data() + offset;
  }

  // memory_access.cpp
  Checked<Cell *> accessCarefully(const Lane &address, uint64_t size, uint64_t alignment,
                                  Access access, Use use);
  Checked<> checkUsable(const Object &object, const Lane &pointer, uint64_t size,
                        Access access) const;
  Checked<> checkCaptured(const Lane &pointer, Access access);
  Checked<> checkClaims(Object &object, const Lane &pointer, uint64_t size, Access access, Use use);
  Checked<> checkUnchanged(const Object &object, const Lane &pointer, uint64_t size) const;

  // memory_encoding.cpp
  unsigned significance(unsigned place, unsigned size) const {
    return model_.bigEndian ? size - 1 - place : place;
  }
  Lane addressHeldBy(Cell cell) const;
  bool isAddressRun(const Cell *cells, unsigned size) const;
  Lane numberIn(const Cell *cells, unsigned size) const;
  void storeLane(Cell *cells, ValueType element, const Lane &lane);
  void loadPacked(const Cell *cells, ValueType type, Lane *lanes) const;
  void storePacked(Cell *cells, ValueType type, const Lane *lanes) const;

  // pattern.cpp
  Pattern patternFromCells() const;

  DataModel model_;
  Choices choices_;
  std::shared_ptr<Fixed> fixed_;
  /// Nothing, then the symbols, then the stack and the heap.
  std::vector<Object> objects_;
  /// By region, as a dangling pointer must still tell the stack from the heap.
  std::array<std::vector<uint32_t>, 2> unused_;
  /// Entries for the stack or heap that are not in `unused_`.
  uint32_t taken_ = 0;
  uint32_t births_ = 0;
  std::vector<View> views_;
  Watches *watches_ = nullptr;
  /// What a read gives where some of it is poison.
  std::vector<Cell> readCopy_;
  uint64_t progress_ = 0;
  uint64_t bulkBytes_ = 0;
  uint16_t serial_ = 0;
};

/// As `ir::unpackedSize`.
inline uint64_t unpackedSize(ValueType type) {
  return llvm::alignTo(std::bit_ceil(type.element().storeSize()) * type.lanes(), sizeof(uint64_t));
}

/// Whether `count` cells from `cells` on are, in order, all that one store marked.
bool isMarkedRun(const Cell *cells, unsigned count, Cell::Mark mark);

/// Makes the cells from `cells` on count as stored with a type that does not fill its bytes.
void markAsStored(Cell *cells, ValueType type);

} // namespace lockstep::oracle
