// The stack, and the memory ops other than plain loads and stores.

#include "backend/ir/try.h"
#include "backend/ir/typing.h"
#include "oracle/reference/executor.h"
#include "oracle/reference/host_meanings.h"
#include "oracle/reference/lane.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kSpillSlotSize = 8;

uint64_t footprint(const Object &object) {
  return object.cells.size() + (uint64_t{1} << object.alignmentBits);
}

/// `stacksave` leaves an empty object, which only it makes with this alignment.
bool isStackMark(const Object &object) {
  return object.readOnly && object.cells.empty() && object.alignmentBits == 0;
}

} // namespace

Checked<> Executor::stepMemory() {
  switch (current_->computation.op) {
  case Op::Slot:  // Allocated on entry.
  case Op::Fence: // Every interleaving is sequentially consistent.
    return {};
  case Op::Alloca:
    return allocateDynamically();
  case Op::StackSave:
    return saveStack();
  case Op::AllocaFree:
  case Op::StackRestore:
    return restoreStack();
  case Op::LifetimeStart:
  case Op::LifetimeEnd:
    return markLifetime();
  case Op::StoreTrunc:
    return storeTruncated();
  case Op::MemCpy:
  case Op::MemMove:
  case Op::MemSet:
    return changeBytes();
  case Op::AtomicLoad:
  case Op::AtomicStore:
  case Op::AtomicRmw:
  case Op::CmpXchg:
    return accessAtomically();
  case Op::Bind:
    return bind();
  case Op::VaStart:
    return startVaList();
  case Op::VaArg:
    return takeVariadic();
  case Op::VaCopy:
    return copyBytes(memory(), operand(0), operand(1), ir::kVaListSize, Overlap::Never,
                     kVaListAlignment);
  case Op::VaEnd:
    return fillBytes(memory(), operand(0), unspecifiedLane(kBitsPerByte, Doubt::EndedVaList),
                     ir::kVaListSize, kVaListAlignment);
  default:
    return undefined("the reference gives this op no meaning");
  }
}

Checked<> Executor::chargeStack(uint64_t size) {
  if (size > limits_.stackBytes - thread_->stackBytes) {
    return beyondLimit("the stack grows beyond its limit");
  }
  thread_->stackBytes += size;
  return {};
}

/// The caller puts the object on the thread's stack.
Checked<Lane> Executor::allocateOnStack(uint64_t size, uint64_t alignment) {
  LOCKSTEP_TRY(chargeStack(size));
  LOCKSTEP_TRY(chargeStack(alignment));
  return memory().allocate(Region::Stack, size, alignment);
}

Checked<> Executor::releaseStackFrom(size_t position) {
  std::vector<uint32_t> &stack = thread_->stack;
  for (; stack.size() > position; stack.pop_back()) {
    thread_->stackBytes -= footprint(*memory().find(stack.back()));
    LOCKSTEP_TRY(memory().release(stack.back()));
  }
  return {};
}

Checked<> Executor::allocateDynamically() {
  const uint64_t size = LOCKSTEP_TRY(exactly("the size", operand(0)));
  *result() = LOCKSTEP_TRY(allocateOnStack(size, ir::kAllocaAlignment));
  thread_->stack.push_back(result()->object);
  memory().find(result()->object)->dead = current_->startsDead;
  return {};
}

Checked<> Executor::saveStack() {
  std::vector<uint32_t> &stack = thread_->stack;
  if (stack.size() == frame().firstObject || !isStackMark(*memory().find(stack.back()))) {
    stack.push_back(LOCKSTEP_TRY(allocateOnStack(0, 1)).object);
    memory().find(stack.back())->readOnly = true;
  }
  *result() = {.object = stack.back()};
  return {};
}

Checked<> Executor::restoreStack() {
  const Lane &pointer = operand(0);
  const std::vector<uint32_t> &stack = thread_->stack;
  size_t end = stack.size();
  while (end > frame().firstObject && stack[end - 1] != pointer.object) {
    --end;
  }
  const bool found = end > frame().firstObject && pointer.bits == 0;
  if (current_->computation.op == Op::AllocaFree) {
    return found ? releaseStackFrom(end - 1) : undefined("the allocation was already released");
  }
  if (!found || !isStackMark(*memory().find(pointer.object))) {
    return undefined("the operand is not from a stacksave of this activation that is still valid");
  }
  return releaseStackFrom(end);
}

Checked<> Executor::markLifetime() {
  const Op source = body().op(body().operand(current_->value, 0));
  if (source != Op::Slot && source != Op::Alloca) {
    return undefined("the operand is not a slot or an alloca");
  }
  Object *object = memory().find(operand(0).object);
  if (object == nullptr) {
    return undefined("the allocation was already released");
  }
  if (object->loans != 0) {
    return undefinedAt("bind has lent bytes of the object", operand(0));
  }
  object->dead = current_->computation.op == Op::LifetimeEnd;
  if (!object->dead) {
    memory().charge(object->cells.size());
    std::ranges::fill(object->cells, Cell::unknown(Doubt::Uninitialised));
  }
  return {};
}

Checked<> Executor::storeTruncated() {
  const Type from = current_->computation.operands[0];
  const Type to = details().memoryType;
  Cell *cells =
      LOCKSTEP_TRY(memory().access(operand(1), to.storeSize(), current_->alignment, Access::Write));
  passed_.clear();
  for (unsigned index = 0; index < to.lanes(); ++index) {
    const Lane *lane = &operand(0) + index;
    passed_.push_back(from.bits() == to.bits() ? *lane
                                               : gatherBits(lane, from.bits(), 0, to.bits()));
  }
  memory().store(cells, to, passed_.data());
  return {};
}

Checked<> Executor::changeBytes() {
  const uint64_t size = LOCKSTEP_TRY(exactly("the size", operand(2)));
  if (size == 0) {
    return {};
  }
  const Op op = current_->computation.op;
  if (op == Op::MemSet) {
    return fillBytes(memory(), operand(0), operand(1), size, current_->alignment);
  }
  return copyBytes(memory(), operand(0), operand(1), size,
                   op == Op::MemCpy ? Overlap::OnlyExactly : Overlap::Freely, current_->alignment);
}

Checked<> Executor::accessAtomically() {
  const Computation &computation = current_->computation;
  const Op op = computation.op;
  const bool isStore = op == Op::AtomicStore;
  const Type type = isStore ? computation.operands[0] : computation.result;
  // A load of 128 bits may be done by a compare-and-swap, which faults on read-only memory.
  const bool onlyReads = op == Op::AtomicLoad && type.bits() <= kPointerBits;
  Cell *cells =
      LOCKSTEP_TRY(memory().access(operand(isStore ? 1 : 0), type.storeSize(), current_->alignment,
                                   onlyReads ? Access::Read : Access::Write));
  if (isStore) {
    memory().store(cells, type, &operand(0));
    return {};
  }
  const Lane old = memory().loadLane(cells, type);
  if (op == Op::AtomicRmw) {
    const Lane updated = computeRmw(details().rmw, type, old, operand(1));
    memory().store(cells, type, &updated);
  } else if (op == Op::CmpXchg) {
    const Lane equal = compareScalars(type, Predicate::Eq, old, operand(1));
    if (LOCKSTEP_TRY(exactly("the comparison", equal)) != 0) {
      memory().store(cells, type, &operand(2));
    }
    result()[1] = equal;
  }
  *result() = old;
  return {};
}

Checked<> Executor::bind() {
  *result() = operand(0);
  const Lane &home = operand(1);
  const Loan loan{current_, home.object, static_cast<uint64_t>(home.bits)};
  const auto loans = std::span(thread_->loans).subspan(frame().firstLoan);
  memory().charge(loans.size_bytes());
  if (std::ranges::find(loans, loan) != loans.end()) {
    return {};
  }
  Cell *cells = LOCKSTEP_TRY(memory().access(home, kSpillSlotSize, kSpillSlotSize, Access::Write));
  std::fill_n(cells, kSpillSlotSize, Cell::lent());
  ++memory().find(home.object)->loans;
  thread_->loans.push_back(loan);
  return {};
}

void Executor::endLoans() {
  for (std::vector<Loan> &loans = thread_->loans; loans.size() > frame().firstLoan;
       loans.pop_back()) {
    Object &object = *memory().find(loans.back().object);
    std::fill_n(&object.cells[loans.back().offset], kSpillSlotSize,
                Cell::unknown(Doubt::SpillSlot));
    --object.loans;
  }
}

} // namespace lockstep::oracle
