// Calls, returns and exits. Frames are data, so a deep program uses none of the host's stack.

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/executor.h"
#include "oracle/reference/host_meanings.h"
#include "oracle/reference/lane.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kSnapshotAlignment = 8;

/// Code that is not optimised gives each value a place in the frame.
uint64_t frameBytes(const Routine &routine) { return routine.registerCount * sizeof(uint64_t); }

} // namespace

std::expected<void, Rejection> Executor::start(Thread &thread, const Call &call) {
  thread_ = &thread;
  thread.frames.clear();
  thread.stack.clear();
  thread.loans.clear();
  thread.variadics.clear();
  thread.pinned.fill(unspecifiedLane(kPointerBits, Doubt::PinnedRegister));
  thread.stackBytes = 0;
  passed_.clear();
  extraTypes_.clear();
  const size_t fixedCount = module_.signature(call.function).params.size();
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Datum &datum = call.arguments[index];
    for (const Bits bits : datum.lanes) {
      passed_.push_back(datum.base ? memory().addressOf({.global = datum.base,
                                                         .offset = static_cast<int64_t>(bits)})
                                   : exactLane(bits));
    }
    if (index >= fixedCount) {
      extraTypes_.push_back(datum.type);
    }
  }
  routine_ = &routines_[call.function.index];
  current_ = nullptr;
  if (const Checked<> entered = enter(*routine_, TailKind::None); !entered) {
    return std::unexpected(explain(entered.error()));
  }
  return {};
}

Checked<const Routine *> Executor::calleeAt(const Lane &pointer) {
  if (pointer.poison || pointer.unspecified != 0) {
    return inexact("the callee", pointer);
  }
  const Object *object = memory().find(pointer.object);
  if (object == nullptr || object->region != Region::Function || pointer.bits != 0) {
    return undefinedAt("the callee is not a function", pointer);
  }
  return &routines_[object->owner];
}

void Executor::gather(std::span<const Value> values) {
  passed_.clear();
  for (const Value value : values) {
    for (const Lane &lane : std::span(lanesOf(value), body().type(value).lanes())) {
      passed_.push_back(lane);
    }
  }
}

Checked<> Executor::call() {
  const Routine &callee = *LOCKSTEP_TRY(calleeAt(operand(0)));
  if (module_.function(callee.function).signature.index != details().immediate) {
    return undefined("the callee has another signature than the call states");
  }
  const std::span arguments = body().operands(current_->value).subspan(1);
  gather(arguments);
  extraTypes_.clear();
  for (const Value extra : arguments.subspan(module_.signature(callee.function).params.size())) {
    extraTypes_.push_back(body().type(extra));
  }
  return invoke(callee, details().tail);
}

Checked<> Executor::takeExit() {
  const size_t handlerIndex = current_->computation.op == Op::ExitCall ? 0 : 1;
  const Routine &handler = *LOCKSTEP_TRY(calleeAt(operand(handlerIndex)));
  if (module_.signature(handler.function) != findHostFunction(kExitHandler)->signature) {
    return undefined("the handler's signature is not i64 (i32, ptr, i64)");
  }
  const std::span values = body().operands(current_->value).subspan(handlerIndex + 1);
  uint64_t size = 0;
  for (const Value value : values) {
    size += ir::unpackedSize(body().type(value));
  }
  const Lane snapshot = LOCKSTEP_TRY(allocateOnStack(size, kSnapshotAlignment));
  thread_->stack.push_back(snapshot.object);
  Object &object = *memory().find(snapshot.object);
  object.readOnly = true;
  Cell *cells = object.cells.data();
  for (const Value value : values) {
    memory().storeUnpacked(cells, body().type(value), lanesOf(value));
    cells += ir::unpackedSize(body().type(value));
  }
  // An empty snapshot need have no address.
  passed_ = {exactLane(details().immediate),
             size != 0 ? snapshot : unspecifiedLane(kPointerBits, Doubt::Address), exactLane(size)};
  extraTypes_.clear();
  return invoke(handler, TailKind::None);
}

Checked<> Executor::invoke(const Routine &callee, TailKind tail) {
  frame().next = next_;
  if (callee.body != nullptr) {
    return enter(callee, tail);
  }
  if (callee.host == nullptr) {
    return undefined("the callee is neither defined nor a host function");
  }
  if (tail == TailKind::Hint || tail == TailKind::Must) {
    hideFrame(true);
  }
  const Lane returned =
      LOCKSTEP_TRY(callHost(callee.host->id, passed_, extraTypes_, world_, limits_));
  passed_.assign(callee.host->signature.results.size(), returned);
  return LOCKSTEP_TRY(resume()) ? returnFromFunction() : Checked<>();
}

Checked<> Executor::passObjects(const Signature &signature) {
  Lane *argument = passed_.data();
  for (const Param &param : signature.params) {
    if (param.passing == Passing::StructReturn) {
      LOCKSTEP_TRY(memory().access(*argument, param.size, param.alignment, Access::Write));
    } else if (param.passing == Passing::ByValue) {
      const Lane copy = LOCKSTEP_TRY(allocateOnStack(param.size, param.alignment));
      calleeObjects_.push_back(copy.object);
      LOCKSTEP_TRY(
          copyBytes(memory(), copy, *argument, param.size, Overlap::Never, param.alignment));
      *argument = copy;
    }
    argument += param.type.lanes();
  }
  return {};
}

Checked<> Executor::enter(const Routine &callee, TailKind tail) {
  const Signature &signature = module_.signature(callee.function);
  calleeObjects_.clear();
  LOCKSTEP_TRY(passObjects(signature));
  if (tail == TailKind::Must) {
    if (signature.variadic) {
      return undefined("a variadic function cannot be the callee of a musttail call");
    }
    if (observer_ != nullptr) {
      (*observer_)(routine_->function, current_->value, Known{});
    }
    LOCKSTEP_TRY(leave());
  } else if (tail == TailKind::Hint) {
    hideFrame(true);
  }
  Thread &thread = *thread_;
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
                .firstVariadic = static_cast<uint32_t>(thread.variadics.size())};
  if (signature.variadic) {
    LOCKSTEP_TRY(passVariadics(signature, entered));
  }
  thread.stack.insert(thread.stack.end(), calleeObjects_.begin(), calleeObjects_.end());
  thread.registers.resize(
      std::max<size_t>(thread.registers.size(), entered.firstRegister + callee.registerCount));
  thread.frames.push_back(entered);
  switchToTopFrame();
  std::copy_n(passed_.begin(), passed_.size() - extraTypes_.size(), registers_);
  return allocateSlots();
}

Checked<> Executor::allocateSlots() {
  for (const uint32_t position : routine_->slots) {
    const Instruction &slot = routine_->instructions[position];
    const Lane address =
        LOCKSTEP_TRY(allocateOnStack(body().immediate(slot.value), slot.alignment));
    thread_->stack.push_back(address.object);
    memory().find(address.object)->dead = slot.startsDead;
    registers_[slot.result] = address;
  }
  return {};
}

Checked<> Executor::leave() {
  endLoans();
  LOCKSTEP_TRY(releaseStackFrom(frame().firstObject));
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
      thread_->results = passed_;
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
  const Op op = current_->computation.op;
  if (op != Op::Call) {
    LOCKSTEP_TRY(releaseStackFrom(thread_->stack.size() - 1));
  } else if (details().tail == TailKind::Hint || details().tail == TailKind::Must) {
    hideFrame(false);
  }
  const bool isGuard = ir::shapeOf(op) == ir::Shape::Guard;
  if (isGuard) {
    makeGuardResults();
  } else {
    std::ranges::copy(passed_, result());
  }
  observeResults();
  return isGuard;
}

void Executor::makeGuardResults() {
  const Lane handled = asNumber(passed_.front(), kI64.bits());
  const std::vector<Param> &results = module_.signature(routine_->function).results;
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
