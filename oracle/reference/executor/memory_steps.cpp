// The stack, and the ops that access memory.

#include "backend/ir/try.h"
#include "backend/ir/typing.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/memory/host_meanings.h"
#include "oracle/reference/values/lane.h"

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
  switch (computation().op) {
  case Operation::Slot: // Allocated on entry.
    return {};
  case Operation::Fence: // Every interleaving is sequentially consistent.
    memory().noteProgress();
    return current_->use.synchronises ? thread_->watches.checkMaySynchronise() : Checked<>();
  case Operation::LoadIf:
    if (LOCKSTEP_TRY(numberOf("the mask", operand(1))) != 0) {
      return load();
    }
    std::copy_n(&operand(2), computation().result.size(), result());
    return {};
  case Operation::StoreIf:
    return LOCKSTEP_TRY(numberOf("the mask", operand(2))) != 0 ? store() : Checked<>();
  case Operation::FillWithPattern:
    return fillWithPattern();
  case Operation::Touch:
    LOCKSTEP_TRY(memory().access(operand(0), computation().immediate, 1,
                                 operand(1).bits != 0 ? Access::Write : Access::Read,
                                 current_->use));
    return {};
  case Operation::SetInvariant:
    return memory().setInvariant(operand(0), LOCKSTEP_TRY(numberOf("the size", operand(1))),
                                 computation().immediate != 0);
  case Operation::Alloca:
    return allocateDynamically();
  case Operation::StackSave:
    return saveStack();
  case Operation::AllocaFree:
  case Operation::StackRestore:
    return restoreStack();
  case Operation::LifetimeStart:
  case Operation::LifetimeEnd:
    return markLifetime();
  case Operation::StoreTrunc:
    return storeTruncated();
  case Operation::MemCpy:
  case Operation::MemMove:
  case Operation::MemSet:
    if (current_->tail == TailKind::None) {
      return changeBytes();
    }
    hideFrame(true);
    LOCKSTEP_TRY(changeBytes());
    hideFrame(false);
    return {};
  case Operation::AtomicLoad:
  case Operation::AtomicStore:
  case Operation::AtomicRmw:
  case Operation::CmpXchg:
    return accessAtomically();
  case Operation::Bind:
    return bind();
  case Operation::VaStart:
    return startVaList();
  case Operation::VaArg:
    return takeVariadic();
  case Operation::VaCopy:
    return copyBytes(memory(), operand(0), operand(1), vaListSize(), Overlap::Never,
                     vaListAlignment());
  case Operation::VaEnd:
    return fillBytes(memory(), operand(0), unspecifiedLane(kBitsPerByte, Doubt::EndedVaList),
                     vaListSize(), vaListAlignment());
  default:
    return undefined("the reference gives this op no meaning");
  }
}

Checked<> Executor::load() {
  const ValueType type = computation().result;
  const Cell *cells = LOCKSTEP_TRY(memory().access(
      operand(0), type.storeSize(), current_->alignment, Access::Read, current_->use));
  memory().load(cells, type, result());
  return {};
}

Checked<> Executor::store() {
  const ValueType type = computation().operands[0];
  Cell *cells = LOCKSTEP_TRY(memory().access(operand(1), type.storeSize(), current_->alignment,
                                             Access::Write, current_->use));
  memory().store(cells, type, &operand(0));
  return {};
}

Checked<> Executor::fillWithPattern() {
  const ValueType type = computation().operands[0];
  const uint64_t count = LOCKSTEP_TRY(numberOf("the count", operand(2)));
  Lane pointer = memory().located(operand(1));
  for (uint64_t index = 0; index < count; ++index, pointer.bits += computation().immediate) {
    const std::span cells = LOCKSTEP_TRY(
        memory().accessBulk(pointer, type.storeSize(), Access::Write, 1, current_->use));
    memory().store(cells.data(), type, &operand(0));
  }
  return {};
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
  const uint64_t size = LOCKSTEP_TRY(numberOf("the size", operand(0)));
  *result() = LOCKSTEP_TRY(allocateOnStack(size, current_->alignment));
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
  *result() = memory().pointerTo(stack.back());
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
  if (computation().op == Operation::AllocaFree) {
    return found ? releaseStackFrom(end - 1) : undefined("the allocation was already released");
  }
  if (!found || !isStackMark(*memory().find(pointer.object))) {
    return undefined("the operand is not from a stacksave of this activation that is still valid");
  }
  return releaseStackFrom(end);
}

Checked<> Executor::markLifetime() {
  if (operand(0).poison) {
    return {};
  }
  Object *object = memory().find(operand(0).object);
  if (object == nullptr) {
    return undefined("the allocation was already released");
  }
  if (object->loans != 0) {
    return undefinedAt("bind has lent bytes of the object", operand(0));
  }
  object->dead = computation().op == Operation::LifetimeEnd;
  if (!object->dead) {
    memory().charge(object->cells.size());
    object->claims.clear();
    std::ranges::fill(object->cells, Cell::unknown(Doubt::Uninitialised));
  }
  return {};
}

Checked<> Executor::storeTruncated() {
  const ValueType from = computation().operands[0];
  const ValueType to = computation().result;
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
  const uint64_t size = LOCKSTEP_TRY(numberOf("the size", operand(2)));
  if (size == 0) {
    return {};
  }
  const Operation op = computation().op;
  if (op == Operation::MemSet) {
    return fillBytes(memory(), operand(0), operand(1), size, current_->alignment, current_->use);
  }
  return copyBytes(memory(), operand(0), operand(1), size,
                   op == Operation::MemCpy ? Overlap::OnlyExactly : Overlap::Freely,
                   current_->alignment, current_->use);
}

Checked<> Executor::accessAtomically() {
  const Operation op = computation().op;
  if (op == Operation::AtomicStore) {
    return store();
  }
  const ValueType type = computation().result;
  const auto access = [&](Access kind) {
    return memory().access(operand(0), type.storeSize(), current_->alignment, kind, current_->use);
  };
  LOCKSTEP_TRY(load());
  if (op == Operation::AtomicLoad) {
    // One of 128 bits may be done by a compare-and-swap, which faults on read-only memory.
    const Object *object = memory().find(operand(0).object);
    const bool mayFault = !chooses() && type.bits() > kPointerBits && object->readOnly;
    return mayFault ? undefinedAt("the object is read-only", operand(0)) : Checked<>();
  }
  Cell *cells = LOCKSTEP_TRY(access(Access::Write));
  if (op == Operation::CmpXchg) {
    result()[1] = compareScalars(type, Predicate::Eq, *result(), operand(1));
    if (LOCKSTEP_TRY(exactly("the comparison", result()[1])) != 0) {
      memory().store(cells, type, &operand(2));
    }
    return {};
  }
  passed_.clear();
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    passed_.push_back(
        computeUpdate(current_->update, type.element(), result()[lane], (&operand(1))[lane]));
    if (chooses() && current_->update != Operation::Exchange) {
      chooser_.settle(passed_.back(), type.element());
    }
  }
  memory().store(cells, type, passed_.data());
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
