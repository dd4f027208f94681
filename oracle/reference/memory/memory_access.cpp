// Whether an access is defined, where that takes more than a look at its bounds.

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/memory/memory.h"
#include "oracle/reference/memory/watches.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

bool touchesLoan(const Object &object, const Lane &pointer, uint64_t size) {
  const auto cells = std::span(object.cells).subspan(static_cast<size_t>(pointer.bits), size);
  return object.loans != 0 && std::ranges::find(cells, Cell::lent()) != cells.end();
}

std::span<uint16_t> claimsOf(Object &object, const Lane &pointer, uint64_t size) {
  object.claims.resize(object.cells.size());
  return std::span(object.claims).subspan(static_cast<size_t>(pointer.bits), size);
}

} // namespace

Checked<> Memory::checkDereferenceable(const Lane &pointer, uint64_t size) const {
  if (pointer.poison || pointer.unspecified != 0) {
    return inexact("the address", pointer);
  }
  if (pointer.object == 0) {
    return undefined(pointer.bits == 0 ? "the address is null" : "the address is in no object");
  }
  const Object *object = find(pointer.object);
  if (object == nullptr) {
    return undefinedAt("the address dangles", pointer);
  }
  if (!isWithin(*object, pointer, size)) {
    Fault fault = undefinedAt("the access is out of bounds", pointer).error();
    fault.size = std::max<uint64_t>(size, 1);
    return std::unexpected(fault);
  }
  return {};
}

Checked<> Memory::checkUsable(const Object &object, const Lane &pointer, uint64_t size,
                              Access access) const {
  if (object.unknown) {
    return unsupported("the initialiser of the global that it accesses");
  }
  if (object.dead && access == Access::Write) {
    return undefinedAt("the access is outside the object's lifetime", pointer);
  }
  if (object.hidden) {
    return undefinedAt("a tail call accesses its caller's stack", pointer);
  }
  if (touchesLoan(object, pointer, size)) {
    return undefinedAt("bind has lent these bytes", pointer);
  }
  if (object.readOnly && access == Access::Write) {
    return undefinedAt("the object is read-only", pointer);
  }
  return {};
}

Checked<> Memory::checkCaptured(const Lane &pointer, Access access) {
  const Capture needed = access == Access::Read ? Capture::ReadAccess : Capture::Everything;
  for (uint32_t view = pointer.tag; view != 0; view = views_[view].parent) {
    charge(sizeof(View));
    if (views_[view].left < needed) {
      return undefinedAt("a call has kept the pointer, though captures(...) rules that out",
                         pointer);
    }
  }
  return {};
}

Checked<> Memory::checkUnchanged(const Object &object, const Lane &pointer, uint64_t size) const {
  if (object.readOnly || choices_ == Choices::Made) {
    return {};
  }
  const auto offset = static_cast<size_t>(pointer.bits);
  if (object.region != Region::Global ||
      !std::ranges::equal(std::span(object.cells).subspan(offset, size),
                          std::span(fixed_->initialCells[object.id]).subspan(offset, size))) {
    return undefinedAt("an invariant.load reads bytes that have changed", pointer);
  }
  return {};
}

Checked<> Memory::checkClaims(Object &object, const Lane &pointer, uint64_t size, Access access,
                              Use use) {
  if (use.isInvariant) {
    LOCKSTEP_TRY(checkUnchanged(object, pointer, size));
  }
  if (object.readOnly || (object.claims.empty() && use.typeTag == 0 && !use.isInvariant)) {
    return {};
  }
  constexpr uint16_t kInvariant = TypeClaims::kInvariant;
  std::optional<uint16_t> before;
  std::optional<uint16_t> after;
  for (uint16_t &claim : claimsOf(object, pointer, size)) {
    if ((claim & kInvariant) != 0 && access == Access::Write) {
      return undefinedAt("it writes bytes that are said to be invariant", pointer);
    }
    if (const auto types = static_cast<uint16_t>(claim & ~kInvariant); types != before) {
      before = types;
      after = fixed_->claims.after(types, use.typeTag, access);
    }
    if (!after) {
      return undefinedAt("it aliases an access that !tbaa says it does not", pointer);
    }
    claim = *after | (use.isInvariant ? kInvariant : claim & kInvariant);
  }
  return {};
}

Checked<Cell *> Memory::accessCarefully(const Lane &address, uint64_t size, uint64_t alignment,
                                        Access access, Use use) {
  const Lane pointer = located(address);
  LOCKSTEP_TRY(checkDereferenceable(pointer, size));
  Object &object = *find(pointer.object);
  if (!isAligned(object, pointer, alignment)) {
    return undefinedAt("the address need not be as aligned as stated", pointer);
  }
  LOCKSTEP_TRY(checkUsable(object, pointer, size, access));
  LOCKSTEP_TRY(checkCaptured(pointer, access));
  if (object.dead) {
    readCopy_.assign(size, Cell::poison(Doubt::DeadMemory));
    return readCopy_.data();
  }
  LOCKSTEP_TRY(checkClaims(object, pointer, size, access, use));
  progress_ += use.isVolatile || use.isAtomic ? 1 : 0;
  Cell *cells = cellsOf(object, pointer, size, access);
  if (watches_ == nullptr) {
    return cells;
  }
  const auto unwritten = LOCKSTEP_TRY(watches_->noteAccess(*this, {pointer, size, access, use}));
  if (unwritten.empty()) {
    return cells;
  }
  readCopy_.assign(cells, cells + size);
  for (const uint64_t place : unwritten) {
    readCopy_[place] = Cell::poison(Doubt::UnwrittenMemory);
  }
  return readCopy_.data();
}

Checked<std::span<Cell>> Memory::accessBulk(const Lane &pointer, uint64_t size, Access access,
                                            uint64_t alignment, Use use) {
  Cell *cells = LOCKSTEP_TRY(this->access(pointer, size, alignment, access, use));
  charge(size);
  return std::span(cells, size);
}

Checked<> Memory::checkMayFree(const Lane &pointer) const {
  return watches_ != nullptr ? watches_->checkMayFree(*this, pointer) : Checked<>();
}

Checked<> Memory::noteEffect() {
  ++progress_;
  return watches_ != nullptr ? watches_->checkMayHaveEffect() : Checked<>();
}

Checked<> Memory::setInvariant(const Lane &address, uint64_t size, bool invariant) {
  const Lane pointer = located(address);
  LOCKSTEP_TRY(checkDereferenceable(pointer, 0));
  Object &object = *find(pointer.object);
  size = std::min(size, object.cells.size() - static_cast<size_t>(pointer.bits));
  charge(size);
  for (uint16_t &claim : claimsOf(object, pointer, size)) {
    claim = invariant ? claim | TypeClaims::kInvariant : claim & ~TypeClaims::kInvariant;
  }
  return {};
}

} // namespace lockstep::oracle
