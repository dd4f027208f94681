// Calls, returns and exits. Frames are data, so a deep program uses none of the host's stack.

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/memory/host_meanings.h"
#include "oracle/reference/values/lane.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kSnapshotAlignment = 8;

/// Code that is not optimised gives each value a place in the frame.
uint64_t frameBytes(const Routine &routine) { return routine.registerCount * sizeof(uint64_t); }

} // namespace

std::expected<void, Rejection> Executor::start(Thread &thread, const Call &call) {
  thread.frames.clear();
  thread.stack.clear();
  thread.loans.clear();
  thread.variadics.clear();
  thread.pinned.clear();
  thread.watches.clear();
  thread.stackBytes = 0;
  thread.function = call.function;
  attach(thread);
  current_ = nullptr;
  const uint32_t function = program_->objectOf(call.function);
  if (function == 0) {
    return std::unexpected(Rejection{
        Rejection::Kind::Unsupported,
        fmt::format("there is no function @{}", program_->outline().function(call.function).name)});
  }
  Routine &routine = program_->routines()[memory().symbolAt(function)->routine];
  if (routine.kind == Routine::Kind::Waiting) {
    program_->decode(routine, memory());
  }
  routine_ = &routine;
  if (const Checked<> entered = passArguments(call); !entered) {
    return std::unexpected(explain(entered.error()));
  }
  return {};
}

Checked<> Executor::passArguments(const Call &call) {
  if (routine_->kind != Routine::Kind::Defined) {
    return unsupported(routine_->texts.front());
  }
  passed_.clear();
  extraTypes_.clear();
  for (const Datum &datum : call.arguments) {
    if (passed_.size() >= routine_->parameterLanes) {
      extraTypes_.emplace_back(datum.type);
    }
    const size_t first = passed_.size();
    for (const Bits bits : datum.lanes) {
      setExact(passed_.emplace_back(), bits);
    }
    if (const std::optional<Address> address = datum.address()) {
      const uint32_t object = program_->objectOf(*address);
      if (object == 0) {
        return unsupported("an argument that points to a symbol which the module does not have");
      }
      passed_.back() = memory().pointerTo(object, address->offset);
    } else if (datum.type.isPointer()) {
      passed_.back().bits &= ir::lowMask(memory().model().addressBits);
    }
    for (uint64_t poison = datum.poison; poison != 0; poison &= poison - 1) {
      passed_[first + std::countr_zero(poison)] = poisonLane(Doubt::PoisonArgument);
    }
  }
  if (passed_.size() < routine_->parameterLanes) {
    return unsupported("a call with fewer arguments than the function has parameters");
  }
  Lane *lanes = passed_.data();
  for (const Parameter &parameter : routine_->parameters) {
    if (parameter.type.isWide()) {
      spreadPoison(lanes, parameter.type);
    }
    lanes += parameter.type.size();
  }
  return enter(*routine_, TailKind::None);
}

Checked<const Routine *> Executor::calleeAt(const Lane &address) {
  const Lane pointer = memory().located(address);
  if (pointer.poison || pointer.unspecified != 0) {
    return inexact("the callee", pointer);
  }
  const Symbol *symbol = memory().symbolAt(pointer.object);
  if (symbol == nullptr || symbol->region != Region::Function || pointer.bits != 0) {
    return undefinedAt("the callee is not a function", pointer);
  }
  Routine &routine = program_->routines()[symbol->routine];
  if (routine.kind == Routine::Kind::Waiting) {
    program_->decode(routine, memory());
  }
  if (routine.kind == Routine::Kind::Refused) {
    return unsupported(routine.texts.front());
  }
  return &routine;
}

void Executor::gather(std::span<const Operand> values) {
  passed_.clear();
  for (const Operand &value : values) {
    for (const Lane &lane : std::span(at(value.place), value.type.size())) {
      passed_.push_back(lane);
    }
  }
}

Checked<> Executor::call() {
  const Routine &callee = *LOCKSTEP_TRY(calleeAt(operand(0)));
  if (callee.signature != computation().immediate) {
    return undefined("the callee has another signature than the call states");
  }
  gather(list());
  extraTypes_.clear();
  const size_t fixed =
      callee.host != nullptr ? callee.host->signature.params.size() : callee.parameters.size();
  for (const Operand &extra : list().subspan(fixed)) {
    extraTypes_.push_back(extra.type);
  }
  return invoke(callee, current_->tail);
}

Checked<> Executor::takeExit() {
  const size_t handlerIndex = computation().op == Operation::ExitCall ? 0 : 1;
  const Routine &handler = *LOCKSTEP_TRY(calleeAt(operand(handlerIndex)));
  if (!handler.canHandleExits) {
    return undefined("the handler's signature is not i64 (i32, ptr, i64)");
  }
  uint64_t size = 0;
  for (const Operand &value : list()) {
    size += unpackedSize(value.type);
  }
  const Lane snapshot = LOCKSTEP_TRY(allocateOnStack(size, kSnapshotAlignment));
  thread_->stack.push_back(snapshot.object);
  Object &object = *memory().find(snapshot.object);
  object.readOnly = true;
  Cell *cells = object.cells.data();
  for (const Operand &value : list()) {
    memory().storeUnpacked(cells, value.type, at(value.place));
    cells += unpackedSize(value.type);
  }
  // An empty snapshot need have no address.
  passed_ = {exactLane(computation().immediate),
             size != 0 ? snapshot : unspecifiedLane(kPointerBits, Doubt::Address), exactLane(size)};
  extraTypes_.clear();
  return invoke(handler, TailKind::None);
}

Checked<> Executor::invoke(const Routine &callee, TailKind tail) {
  frame().next = next_;
  return callee.kind == Routine::Kind::Host ? invokeHost(*callee.host, tail) : enter(callee, tail);
}

Checked<> Executor::invokeHost(const HostFunction &host, TailKind tail) {
  if (tail == TailKind::Hint || tail == TailKind::Must) {
    hideFrame(true);
  }
  const std::vector<Param> &params = host.signature.params;
  for (size_t index = 0; chooses() && index < params.size() + extraTypes_.size(); ++index) {
    const ValueType type =
        index < params.size() ? params[index].type : extraTypes_[index - params.size()];
    Lane &argument = passed_[index];
    chooser_.settle(argument, type);
    argument = type.isPointer() ? memory().located(argument) : placed(argument, type.bits());
  }
  Lane returned = LOCKSTEP_TRY(callHost(host.id, passed_, extraTypes_, world_, limits_));
  if (chooses() && !host.signature.results.empty()) {
    chooser_.settle(returned, host.signature.results.front().type);
  }
  passed_.assign(host.signature.results.size(), returned);
  return LOCKSTEP_TRY(resume()) ? returnFromFunction() : Checked<>();
}

Checked<> Executor::passObjects(const Routine &callee) {
  Lane *argument = passed_.data();
  for (const Parameter &parameter : callee.parameters) {
    if (parameter.passing == Passing::StructReturn) {
      LOCKSTEP_TRY(memory().access(*argument, parameter.size, parameter.alignment, Access::Write));
    } else if (parameter.passing == Passing::ByValue) {
      const Lane copy = LOCKSTEP_TRY(allocateOnStack(parameter.size, parameter.alignment));
      calleeObjects_.push_back(copy.object);
      LOCKSTEP_TRY(copyBytes(memory(), copy, *argument, parameter.size, Overlap::Never,
                             parameter.isAlignedAtCaller ? parameter.alignment : 1));
      *argument = copy;
    }
    argument += parameter.type.size();
  }
  return {};
}

Checked<> Executor::enter(const Routine &callee, TailKind tail) {
  calleeObjects_.clear();
  if (callee.passesObjects) {
    LOCKSTEP_TRY(passObjects(callee));
  }
  Thread &thread = *thread_;
  if (callee.noRecurse) {
    memory().charge(thread.frames.size() * sizeof(uint64_t));
    if (std::ranges::count(thread.frames, &callee, &Frame::routine) != 0) {
      return undefined("it calls a function that is norecurse and has not returned");
    }
  }
  if (tail == TailKind::Must && callee.readsVariadics) {
    return undefined("a variadic function cannot be the callee of a musttail call");
  }
  // A cycle of calls breaks norecurse even if they are tail calls, so such a frame stays.
  if (tail == TailKind::Must && !frame().routine->noRecurse) {
    LOCKSTEP_TRY(leave());
  } else if (tail == TailKind::Must || tail == TailKind::Hint) {
    hideFrame(true);
  }
  if (thread.frames.size() >= limits_.callDepth) {
    return beyondLimit("calls are nested deeper than the limit");
  }
  LOCKSTEP_TRY(chargeStack(frameBytes(callee)));
  Frame entered{.routine = &callee,
                .next = callee.instructions.data(),
                .firstRegister = thread.frames.empty()
                                     ? 0
                                     : frame().firstRegister + frame().routine->registerCount,
                .firstObject = static_cast<uint32_t>(thread.stack.size()),
                .firstLoan = static_cast<uint32_t>(thread.loans.size()),
                .firstVariadic = static_cast<uint32_t>(thread.variadics.size()),
                .birth = memory().births()};
  if (callee.readsVariadics) {
    LOCKSTEP_TRY(passVariadics(callee, entered));
  }
  for (const uint32_t object : calleeObjects_) {
    thread.stack.push_back(object);
  }
  // An operand that an instruction does not have names the first register, so there must be one.
  const size_t needed = entered.firstRegister + std::max<size_t>(callee.registerCount, 1);
  if (thread.registers.size() < needed) {
    thread.registers.resize(needed);
  }
  thread.frames.push_back(entered);
  switchToTopFrame();
  std::copy_n(passed_.begin(), callee.parameterLanes, registers_);
  return callee.slots.empty() ? Checked<>() : allocateSlots();
}

Checked<> Executor::allocateSlots() {
  for (const uint32_t position : routine_->slots) {
    const Instruction &slot = routine_->instructions[position];
    current_ = &slot;
    const Lane address = LOCKSTEP_TRY(allocateOnStack(slot.computation.immediate, slot.alignment));
    thread_->stack.push_back(address.object);
    memory().find(address.object)->dead = slot.startsDead;
    registers_[slot.result] = address;
  }
  return {};
}

Checked<> Executor::leave() {
  if (!thread_->loans.empty()) {
    endLoans();
  }
  if (thread_->stack.size() > frame().firstObject) {
    LOCKSTEP_TRY(releaseStackFrom(frame().firstObject));
  }
  thread_->variadics.resize(frame().firstVariadic);
  thread_->stackBytes -= frameBytes(*frame().routine);
  thread_->frames.pop_back();
  return {};
}

void Executor::hideFrame(bool hidden) {
  const auto objects = std::span(thread_->stack).subspan(frame().firstObject);
  memory().charge(objects.size_bytes());
  for (const uint32_t id : objects) {
    memory().find(id)->hidden = hidden;
  }
}

/// Returns the lanes in `passed_`. If a guard made the call, its function returns too.
Checked<> Executor::returnFromFunction() {
  do {
    LOCKSTEP_TRY(leave());
    switchToTopFrame();
    if (thread_->hasEnded()) {
      std::swap(thread_->results, passed_);
      thread_->lastRoutine = routine_;
      thread_->last = current_;
      return {};
    }
    current_ = next_ - 1;
  } while (LOCKSTEP_TRY(resume()));
  return {};
}

/// Gives the lanes in `passed_` to the current instruction, which called for them, and tells
/// whether its function must now return.
Checked<bool> Executor::resume() {
  const Operation op = computation().op;
  if (op != Operation::Call) {
    LOCKSTEP_TRY(releaseStackFrom(thread_->stack.size() - 1));
  } else if (current_->tail == TailKind::Hint || current_->tail == TailKind::Must) {
    hideFrame(false);
  }
  const bool isGuard = op == Operation::Guard || op == Operation::GuardNot;
  if (isGuard) {
    makeGuardResults();
  } else {
    std::ranges::copy(passed_, result());
  }
  return isGuard;
}

void Executor::makeGuardResults() {
  const Lane handled = asNumber(passed_.front(), kI64.bits());
  const std::span results = routine_->results;
  passed_.clear();
  for (const Param &param : results) {
    passed_.insert(passed_.end(), param.type.lanes(), exactLane(0));
  }
  if (!results.empty() && results[0].type.isInteger() && results[0].type.isScalar()) {
    passed_[0] =
        gatherBits(&handled, kI64.bits(), 0, std::min(results[0].type.bits(), kI64.bits()));
  }
}

} // namespace lockstep::oracle
