// The objects of a run: how they come and go, and what can be said of their addresses.

#include "oracle/reference/memory/memory.h"

#include "backend/ir/bits.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace lockstep::oracle {
namespace {

/// Released objects keep their storage for the next one, up to this many cells.
constexpr size_t kKeptCells = 4096;

} // namespace

Memory::Memory(DataModel model, Choices choices, TypeClaims::Apart apart)
    : model_(model), choices_(choices),
      fixed_(std::make_shared<Fixed>(Fixed{.claims = {std::move(apart), choices}})),
      views_(kAnyView + 1) {
  addSymbol({.readOnly = true});
  objects_.front().allocated = false;
}

Lane Memory::addSymbol(Symbol symbol) {
  const auto id = static_cast<uint32_t>(objects_.size());
  objects_.push_back({.cells = std::vector<Cell>(symbol.size),
                      .id = id,
                      .region = symbol.region,
                      .alignmentBits = static_cast<uint8_t>(std::countr_zero(symbol.alignment)),
                      .allocated = true,
                      .readOnly = symbol.readOnly});
  if (symbol.size != 0) {
    fixed_->globals.push_back(id);
  }
  fixed_->symbols.push_back(symbol);
  return pointerTo(id);
}

void Memory::keepAsInitial(std::vector<Compared> compared) {
  fixed_->initialCells.resize(objects_.size());
  for (const uint32_t id : fixed_->globals) {
    if (!objects_[id].readOnly) {
      fixed_->initialCells[id] = objects_[id].cells;
    }
  }
  fixed_->compared = std::move(compared);
  fixed_->initialPattern = patternFromCells();
}

void Memory::reset() {
  for (const uint32_t id : fixed_->globals) {
    Object &object = objects_[id];
    if (object.isWritten()) {
      const auto initial = fixed_->initialCells[id].begin();
      std::copy(initial + object.writtenBegin, initial + object.writtenEnd,
                object.cells.begin() + object.writtenBegin);
      object.writtenBegin = Object().writtenBegin;
      object.writtenEnd = 0;
      object.loans = 0;
    }
    object.claims.clear();
  }
  bulkBytes_ = 0;
  births_ = 0;
  views_.resize(kAnyView + 1);
  watches_ = nullptr;
  if (taken_ != 0) {
    objects_.resize(fixed_->symbols.size());
    unused_ = {};
    taken_ = 0;
  }
}

Lane Memory::pointerTo(uint32_t id, int64_t offset) const {
  const Object *object = find(id);
  return {.bits = static_cast<Bits>(offset) & ir::lowMask(model_.addressBits),
          .object = id,
          .addressBits = static_cast<uint8_t>(model_.addressBits),
          .alignmentBits = object != nullptr ? object->alignmentBits : uint8_t{0},
          .isLabel = object != nullptr && object->region == Region::Label};
}

std::optional<Address> Memory::addressIn(const Lane &pointer) const {
  const Symbol *symbol = symbolAt(pointer.object);
  if (symbol == nullptr || !symbol->hasOwnAddress || symbol->id == Address{}) {
    return std::nullopt;
  }
  Address address = symbol->id;
  address.offset = static_cast<int64_t>(ir::asSigned(pointer.bits, model_.addressBits));
  return Cell::holdsOffset(address.offset) ? std::optional(address) : std::nullopt;
}

Lane Memory::located(const Lane &pointer) const {
  if (choices_ == Choices::LeftOpen || !pointer.isExact()) {
    return pointer;
  }
  const Bits index = pointer.bits >> objectSpacingBits(model_.addressBits);
  if (index == 0 && pointer.bits < objects_.size() &&
      objects_[pointer.bits].region == Region::Label) {
    return pointerTo(objects_[pointer.bits].id);
  }
  if (index >= objects_.size() || !objects_[index].allocated) {
    return pointer;
  }
  const uint32_t id = objects_[index].id;
  const Bits start = placed(pointerTo(id), model_.addressBits).bits;
  Lane found = pointerTo(id, static_cast<int64_t>(pointer.bits - start));
  found.tag = kAnyView;
  return found;
}

bool Memory::holdsTheSameAs(const Memory &other) const {
  return std::ranges::equal(objects_, other.objects_, [](const Object &one, const Object &another) {
    return one.allocated == another.allocated &&
           (!one.allocated || (one.id == another.id && one.cells == another.cells));
  });
}

uint64_t Memory::cellCount() const {
  uint64_t count = 0;
  for (const Object &object : objects_) {
    count += 1 + object.cells.size();
  }
  return count;
}

Checked<Lane> Memory::allocate(Region region, uint64_t size, uint64_t alignment) {
  std::vector<uint32_t> &unused = unused_[static_cast<size_t>(region)];
  if (unused.empty()) {
    if (objects_.size() > kObjectIndexMask) {
      return beyondLimit("more than two million objects are allocated at once");
    }
    unused.push_back(static_cast<uint32_t>(objects_.size()));
    objects_.push_back({.id = unused.back(), .region = region});
  }
  Object &object = objects_[unused.back()];
  unused.pop_back();
  ++taken_;
  charge(size);
  object.cells.assign(size, Cell::unknown(Doubt::Uninitialised));
  object.claims.clear();
  object.birth = ++births_;
  object.alignmentBits = static_cast<uint8_t>(std::countr_zero(alignment));
  object.allocated = true;
  object.readOnly = false;
  object.dead = false;
  object.hidden = false;
  return pointerTo(object.id);
}

Checked<> Memory::release(uint32_t id) {
  Object &object = *find(id);
  if (object.loans != 0) {
    return undefined("it releases bytes that bind has lent");
  }
  object.allocated = false;
  object.id += 1U << kObjectIndexBits;
  const bool hasIdsLeft = object.id >> Cell::kObjectBits == 0;
  if (hasIdsLeft) {
    unused_[static_cast<size_t>(object.region)].push_back(id & kObjectIndexMask);
    --taken_;
  }
  if (!hasIdsLeft || object.cells.capacity() > kKeptCells) {
    object.cells = std::vector<Cell>();
    object.claims = std::vector<uint16_t>();
  }
  return {};
}

bool Memory::certainlyDiffer(const Lane &a, const Lane &b) const {
  // One past the end of an object may be the start of another.
  const auto isInside = [&](const Lane &pointer) {
    const Object &object = objects_[pointer.object & kObjectIndexMask];
    if (object.region == Region::Function || find(pointer.object) == nullptr) {
      return pointer.bits == 0;
    }
    return pointer.bits < object.cells.size();
  };
  // Storage that is not in use may be shared.
  const auto isExclusive = [&](const Lane &pointer) {
    const Object *object = find(pointer.object);
    const Symbol *symbol = symbolAt(pointer.object);
    return object != nullptr && !object->dead && !object->hidden &&
           (symbol == nullptr || symbol->hasOwnAddress);
  };
  const bool sameRegion =
      objects_[a.object & kObjectIndexMask].region == objects_[b.object & kObjectIndexMask].region;
  return isInside(a) && isInside(b) && (!sameRegion || (isExclusive(a) && isExclusive(b)));
}

std::string Memory::describe(uint32_t id) const {
  const Object &object = objects_[id & kObjectIndexMask];
  const bool gone = find(id) == nullptr;
  const size_t size = object.cells.size();
  switch (object.region) {
  case Region::Stack:
    return gone ? "a stack object that was released" : fmt::format("{} bytes on the stack", size);
  case Region::Heap:
    return gone ? "a heap block that was freed" : fmt::format("{} bytes on the heap", size);
  case Region::Global:
    return fmt::format("@{}, which has {} bytes", symbolAt(id)->name, size);
  case Region::Function:
    return fmt::format("the function @{}", symbolAt(id)->name);
  case Region::Label:
    break;
  }
  return "a block address";
}

} // namespace lockstep::oracle
