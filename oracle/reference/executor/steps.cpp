// Computations and branches, whatever their operands are.

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/executor/overlap_check.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>

namespace lockstep::oracle {

Checked<uint64_t> Executor::numberOf(std::string_view subject, const Lane &lane) const {
  return exactly(subject, chooses() ? placed(lane, kPointerBits) : lane);
}

Checked<> Executor::step() {
  switch (current_->path) {
  case Path::PtrAdd:
    addToPointer();
    return {};
  case Path::Load:
    return load();
  case Path::Store:
    return store();
  case Path::Branch:
    return inexact("the condition", operand(0));
  case Path::General:
    return stepGeneral();
  default:
    return computeInGeneral();
  }
}

Checked<> Executor::stepGeneral() {
  const Operation op = computation().op;
  switch (op) {
  case Operation::Ret:
    gather(list());
    return returnFromFunction();
  case Operation::Call:
    return call();
  case Operation::Guard:
  case Operation::GuardNot:
    if (LOCKSTEP_TRY(numberOf("the condition", operand(0))) == (op == Operation::Guard ? 1 : 0)) {
      return {};
    }
    return takeExit();
  case Operation::ExitCall:
    return takeExit();
  case Operation::Switch:
    return takeSwitch();
  case Operation::IndirectBr:
    return takeIndirectBranch();
  case Operation::Unreachable:
    return undefined("it is reached");
  case Operation::PinnedLoad:
    *result() = pinnedRegister();
    return {};
  case Operation::PinnedStore:
    pinnedRegister() = operand(0);
    return {};
  case Operation::Assemble:
    gather(list());
    std::ranges::copy(passed_, result());
    return {};
  case Operation::Show:
    --world_.steps;
    viewer_(*routine_, *current_, &operand(0));
    return {};
  default:
    // `Operation` lists what checks promises last.
    return op >= Operation::Check ? stepPromise() : stepMemory();
  }
}

Lane &Executor::pinnedRegister() {
  thread_->pinned.resize(kMaxPinnedRegisters, unspecifiedLane(kPointerBits, Doubt::PinnedRegister));
  return thread_->pinned[computation().immediate];
}

Checked<> Executor::computeInGeneral() {
  const Computation &computation = current_->computation;
  const Lane &first = operand(0);
  if (computation.op == Operation::ICmp && first.object != 0 && computation.flags == kNoFlags &&
      computation.operands[0].isScalar() && !computation.operands[0].isWide()) {
    *result() = compareScalars(computation.operands[0], computation.predicate, first, operand(1));
    return {};
  }
  const OperandLanes operands{&first, &operand(1), &operand(2)};
  Lane *second = computation.second().isVoid() ? nullptr : result() + computation.result.size();
  const std::span divisor(&operand(1), isDivision(computation.op) ? computation.result.size() : 0);
  // An undef divisor may be zero, so it gets no choice.
  const auto isUndef = std::ranges::any_of(divisor, &Lane::isUndefOrPoison);
  const auto done = chooses() && !isUndef
                        ? chooser_.compute(computation, operands, result(), second)
                        : compute(computation, operands, result(), second);
  if (!done) {
    const auto doubted = std::ranges::find_if_not(divisor, &Lane::isExact);
    return doubted != divisor.end() ? inexact("the divisor", *doubted) : undefined(done.error());
  }
  if (computation.op == Operation::Freeze) {
    numberFrozenLanes();
  } else if (computation.result == kI1 && result()->unspecified != 0 && !chooses()) {
    const auto laneOf = [&](Place place) -> const Lane & { return *at(place); };
    if (const auto answer = decideOverlapCheck(*routine_, current_->result, memory(), laneOf)) {
      *result() = exactLane(*answer);
    }
  }
  return {};
}

void Executor::numberFrozenLanes() {
  for (Lane &lane : std::span(result(), computation().result.size())) {
    if (lane.unspecified != 0 && lane.tag == 0) {
      lane.tag = ++world_.freezes;
    }
  }
}

/// Unlike `compute`, this knows the objects, so it can tell pointers into two of them apart.
Lane Executor::compareScalars(ValueType type, Predicate predicate, const Lane &a, const Lane &b) {
  const bool isEquality = predicate == Predicate::Eq || predicate == Predicate::Ne;
  if (isEquality && type.bits() == a.addressBits && a.object != 0 && b.object != 0 &&
      a.object != b.object && memory().certainlyDiffer(a, b)) {
    return exactLane(predicate == Predicate::Ne);
  }
  const Computation comparison{
      .op = Operation::ICmp, .predicate = predicate, .result = kI1, .operands = {type, type}};
  if (!chooses()) {
    return computeLane(comparison, {a, b}).first;
  }
  Lane answer;
  std::ignore = chooser_.compute(comparison, {&a, &b}, &answer, nullptr);
  return answer;
}

void Executor::addToPointer() {
  Computation adding = computation();
  Lane base = operand(0);
  Lane index = operand(1);
  if (chooses()) {
    chooser_.settle(base, adding.operands[0]);
    chooser_.settle(index, adding.operands[1]);
    index = placed(index, adding.operands[1].bits());
    base = base.isLabel ? placed(base, base.addressBits) : base;
    // Any number but null may be the address of some object.
    if (base.object == 0 && base.bits != 0 && adding.has(kInBounds)) {
      adding.flags = (adding.flags & ~kInBounds) | kNsw;
    }
  }
  Lane &sum = *result();
  sum = computeLane(adding, {base, index}).first;
  if (adding.has(kInBounds) && sum.object != 0 && !sum.isLabel && index.bits != 0 &&
      !(memory().isInBounds(base) && memory().isInBounds(sum))) {
    sum = poisonLane(Doubt::OutOfBounds);
  }
}

Checked<> Executor::takeSwitch() {
  const Lane chosen = chooses() ? placed(operand(0), computation().width()) : operand(0);
  if (!chosen.isExact()) {
    return inexact("the value", chosen);
  }
  const std::span cases(routine_->edges.data() + current_->first + 1, current_->count - 1);
  const auto found = std::ranges::lower_bound(cases, chosen.bits, {}, &Edge::value);
  const bool matches = found != cases.end() && found->value == chosen.bits;
  follow(matches ? static_cast<uint32_t>(found - cases.begin()) + 1 : 0);
  return {};
}

Checked<> Executor::takeIndirectBranch() {
  const Lane address = memory().located(operand(0));
  if (address.poison || address.unspecified != 0) {
    return inexact("the address", address);
  }
  const auto offset =
      static_cast<int64_t>(ir::asSigned(address.bits, memory().model().addressBits));
  const Symbol *label = memory().symbolAt(address.object + offset / kLabelUnit);
  if (!address.isLabel || label == nullptr || label->region != Region::Label ||
      offset % kLabelUnit != 0 || label->routine != routine_->number) {
    return undefined("the address is not that of a block of this function");
  }
  const auto edges = std::span(routine_->edges).subspan(current_->first, current_->count);
  const auto found = std::ranges::find(edges, label->block, &Edge::block);
  if (found == edges.end()) {
    return undefined("the block is not among those that it lists");
  }
  follow(static_cast<uint32_t>(found - edges.begin()));
  return {};
}

} // namespace lockstep::oracle
