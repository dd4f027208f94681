#include "oracle/reference/memory.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/try.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace lockstep::oracle {
namespace {

/// Released objects keep their storage for the next one, up to this many cells.
constexpr size_t kKeptCells = 4096;

bool isDynamic(Region region) { return region == Region::Stack || region == Region::Heap; }

/// An odd-width global counts as stored with its element type, where its padding is zero.
void markOddWidthElements(const Global &global, std::span<Cell> cells) {
  const Type type = global.element;
  const unsigned usedBits = type.totalBits() % kBitsPerByte;
  if (usedBits == 0) {
    return;
  }
  const Cell::Mark mark{Cell::Mark::Kind::OddWidth, static_cast<uint8_t>(type.bits()),
                        static_cast<uint8_t>(type.lanes())};
  const unsigned size = type.storeSize();
  for (size_t start = 0; start + size <= cells.size(); start += ir::naturalAlignment(type)) {
    if (global.bytes[start + size - 1] >> usedBits != 0) {
      continue;
    }
    for (unsigned place = 0; place < size; ++place) {
      cells[start + place] = cells[start + place].marked(mark, place);
    }
  }
}

} // namespace

Memory::Memory(const Module &module) : module_(&module) {
  objects_.reserve(1 + module.globalCount() + module.functionCount());
  objects_.push_back({.region = Region::Global});
  for (const GlobalId id : ir::globalsOf(module)) {
    Object &object = addObject(Region::Global, id.index);
    object.alignmentBits = static_cast<uint8_t>(std::countr_zero(module.global(id).alignment));
    object.readOnly = module.global(id).constant;
  }
  for (const FunctionId id : ir::functionsOf(module)) {
    addObject(Region::Function, id.index);
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    initialise(id);
  }
}

bool Memory::fits(const Module &module, uint64_t bytes) {
  uint64_t total = 0;
  for (const GlobalId id : ir::globalsOf(module)) {
    total += module.global(id).bytes.size();
  }
  uint64_t symbols = module.globalCount();
  for (const FunctionId id : ir::functionsOf(module)) {
    symbols += 1 + module.body(id).blockCount();
  }
  return total <= bytes && symbols < kIndexMask;
}

Object &Memory::addObject(Region region, uint32_t owner) {
  const auto id = static_cast<uint32_t>(objects_.size());
  objects_.push_back({.id = id, .owner = owner, .region = region, .allocated = true});
  return objects_.back();
}

void Memory::initialise(GlobalId id) {
  const Global &global = module_->global(id);
  Object &object = objects_[id.index + 1];
  object.cells.resize(global.bytes.size());
  std::ranges::transform(global.bytes, object.cells.begin(), Cell::exact);
  markOddWidthElements(global, object.cells);
  for (const Relocation &relocation : global.relocations) {
    storeLane(&object.cells[relocation.position], kPtr, addressOf(relocation.target));
  }
  object.loans = 0;
  object.written = false;
}

void Memory::reset() {
  for (const GlobalId id : ir::globalsOf(*module_)) {
    if (objects_[id.index + 1].written) {
      initialise(id);
    }
  }
  bulkBytes_ = 0;
  if (taken_ == 0) {
    return;
  }
  while (isDynamic(objects_.back().region)) {
    objects_.pop_back();
  }
  unused_ = {};
  taken_ = 0;
}

Lane Memory::pointerTo(uint32_t id, int64_t offset) const {
  const Object *object = find(id);
  return {.bits = static_cast<uint64_t>(offset),
          .object = id,
          .alignmentBits = object != nullptr ? object->alignmentBits : uint8_t{0}};
}

Lane Memory::addressOf(const Address &address) const {
  const uint32_t index =
      address.global ? address.global.index : module_->globalCount() + address.function.index;
  return pointerTo(index + 1, address.offset);
}

Lane Memory::addLabel(FunctionId function, Block block) {
  Object &object = addObject(Region::Label, function.index);
  object.label = block;
  return pointerTo(object.id, 0);
}

std::optional<Address> Memory::symbolOf(const Lane &pointer) const {
  const Object *object = find(pointer.object);
  const auto offset = static_cast<int64_t>(pointer.bits);
  if (object != nullptr && object->region == Region::Global) {
    return Address{.global = {object->owner}, .offset = offset};
  }
  // A host function may be known by the address of a stub.
  if (object != nullptr && object->region == Region::Function &&
      module_->isDefined({object->owner})) {
    return Address{.function = {object->owner}, .offset = offset};
  }
  return std::nullopt;
}

Checked<Lane> Memory::allocate(Region region, uint64_t size, uint64_t alignment) {
  std::vector<uint32_t> &unused = unused_[static_cast<size_t>(region)];
  if (unused.empty()) {
    if (objects_.size() > kIndexMask) {
      return beyondLimit("more than two million objects are allocated at once");
    }
    unused.push_back(addObject(region, 0).id);
  }
  Object &object = objects_[unused.back()];
  unused.pop_back();
  ++taken_;
  charge(size);
  object.cells.assign(size, Cell::unknown(Doubt::Uninitialised));
  object.alignmentBits = static_cast<uint8_t>(std::countr_zero(alignment));
  object.allocated = true;
  object.readOnly = false;
  object.dead = false;
  object.hidden = false;
  return pointerTo(object.id, 0);
}

Checked<> Memory::release(uint32_t id) {
  Object &object = *find(id);
  if (object.loans != 0) {
    return undefined("it releases bytes that bind has lent");
  }
  object.allocated = false;
  object.id += 1U << kIndexBits;
  const bool hasIdsLeft = object.id >> Cell::kObjectBits == 0;
  if (hasIdsLeft) {
    unused_[static_cast<size_t>(object.region)].push_back(id & kIndexMask);
    --taken_;
  }
  if (!hasIdsLeft || object.cells.capacity() > kKeptCells) {
    object.cells = std::vector<Cell>();
  }
  return {};
}

Checked<std::span<Cell>> Memory::accessBulk(const Lane &pointer, uint64_t size, Access access,
                                            uint64_t alignment) {
  Cell *cells = LOCKSTEP_TRY(this->access(pointer, size, alignment, access));
  charge(size);
  return std::span(cells, size);
}

bool Memory::touchesLoan(const Object &object, const Lane &pointer, uint64_t size) {
  const auto cells = std::span(object.cells).subspan(static_cast<size_t>(pointer.bits), size);
  return std::ranges::find(cells, Cell::lent()) != cells.end();
}

Fault Memory::explainRefusal(const Lane &pointer, uint64_t size, uint64_t alignment) const {
  if (pointer.poison || pointer.unspecified != 0) {
    return inexact("the address", pointer).error();
  }
  if (pointer.object == 0) {
    return {.text = pointer.bits == 0 ? "the address is null" : "the address is in no object"};
  }
  const auto because = [&](std::string_view text) { return undefinedAt(text, pointer).error(); };
  const Object *object = find(pointer.object);
  if (object == nullptr) {
    return because("the address dangles");
  }
  if (!isWithin(*object, pointer, size)) {
    return because("the access is out of bounds");
  }
  if (!isAligned(*object, pointer, alignment)) {
    return because("the address need not be as aligned as stated");
  }
  if (object->dead) {
    return because("the access is outside the object's lifetime");
  }
  if (object->hidden) {
    return because("a tail call accesses its caller's stack");
  }
  return because(touchesLoan(*object, pointer, size) ? "bind has lent these bytes"
                                                     : "the object is read-only");
}

bool Memory::certainlyDiffer(const Lane &a, const Lane &b) const {
  // One past the end of an object may be the start of another.
  const auto isInside = [&](const Lane &pointer) {
    const Object &object = objects_[pointer.object & kIndexMask];
    if (object.region == Region::Function || find(pointer.object) == nullptr) {
      return pointer.bits == 0;
    }
    return pointer.bits < object.cells.size();
  };
  // Storage that is not in use may be shared, and host functions may be aliases.
  const auto isExclusive = [&](const Lane &pointer) {
    const Object *object = find(pointer.object);
    return object != nullptr && !object->dead && !object->hidden &&
           (object->region != Region::Function || module_->isDefined({object->owner}));
  };
  const bool sameRegion =
      objects_[a.object & kIndexMask].region == objects_[b.object & kIndexMask].region;
  return isInside(a) && isInside(b) && (!sameRegion || (isExclusive(a) && isExclusive(b)));
}

std::string Memory::describe(uint32_t id) const {
  const Object &object = objects_[id & kIndexMask];
  const bool gone = find(id) == nullptr;
  const size_t size = object.cells.size();
  switch (object.region) {
  case Region::Stack:
    return gone ? "a stack object that was released" : fmt::format("{} bytes on the stack", size);
  case Region::Heap:
    return gone ? "a heap block that was freed" : fmt::format("{} bytes on the heap", size);
  case Region::Global:
    return fmt::format("@{}, which has {} bytes", module_->global({object.owner}).name, size);
  case Region::Function:
    return fmt::format("the function @{}", module_->function({object.owner}).name);
  case Region::Label:
    break;
  }
  return "a block address";
}

} // namespace lockstep::oracle
