#include "oracle/reference/interleavings/thread_runner.h"

#include "backend/ir/try.h"
#include "oracle/case/outcome_text.h"
#include "oracle/reference/interleavings/state_graph.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep::oracle {
namespace {

const Lane &nextOperand(const Thread &thread, size_t index) {
  const Frame &frame = thread.frames.back();
  const Place place = frame.next->operands[index];
  return (place & kConstantPlace) != 0 ? frame.routine->constants[place & ~kConstantPlace]
                                       : thread.registers[frame.firstRegister + place];
}

bool acquires(Ordering ordering) {
  return ordering == Ordering::Acquire || ordering >= Ordering::AcqRel;
}

GlobalAccess describeAccess(const Instruction &details, Location location) {
  const Operation op = details.computation.op;
  GlobalAccess access{.location = location, .ordering = details.ordering};
  access.reads =
      op != Operation::Store && op != Operation::StoreTrunc && op != Operation::AtomicStore;
  access.writes = op != Operation::Load && op != Operation::AtomicLoad;
  const Ordering onFailure = op == Operation::CmpXchg ? details.failureOrdering : details.ordering;
  access.synchronises = (!access.reads || (acquires(details.ordering) && acquires(onFailure))) &&
                        (!access.writes || details.ordering >= Ordering::Release);
  access.ordering = std::min(access.ordering, onFailure);
  return access;
}

void appendLanes(std::string &key, std::span<const Lane> lanes) {
  for (const Lane &lane : lanes) {
    appendKey(key, lane.bits);
    const bool exact = lane.isExact();
    key += exact ? 'e' : 'i';
    if (!exact) {
      appendKey(key, lane.unspecified);
      appendKey(key, std::array<uint32_t, 4>{lane.object, lane.poison, lane.anyNan, lane.setBelow});
    }
  }
}

/// Of the second result of a `cmpxchg`.
size_t placeOfSuccess(const Thread &thread, const Instruction &exchange) {
  return thread.frames.back().firstRegister + exchange.result + 1;
}

} // namespace

World ThreadRunner::firstWorld() {
  executor_.world().reset();
  return executor_.world();
}

Accepted<Thread> ThreadRunner::start(World &world, const Call &call) {
  Thread thread;
  std::swap(executor_.world(), world);
  const Accepted<> started = executor_.start(thread, call);
  std::swap(executor_.world(), world);
  LOCKSTEP_TRY(started);
  return thread;
}

Accepted<> ThreadRunner::run(World &world, Thread &thread, uint64_t count) {
  std::swap(executor_.world(), world);
  Accepted<> done = executor_.run(thread, count);
  std::swap(executor_.world(), world);
  return done;
}

Accepted<> ThreadRunner::failSpuriously(World &world, Thread &thread, const Location &location) {
  const Instruction &exchange = nextOf(thread);
  const std::span<const Cell> cells = cellsAt(world, location);
  const std::vector<Cell> before(cells.begin(), cells.end());
  LOCKSTEP_TRY(run(world, thread, 1));
  std::ranges::copy(before, cellsAt(world, location).begin());
  thread.registers[placeOfSuccess(thread, exchange)].bits = 0;
  return {};
}

bool ThreadRunner::hasExchanged(const Thread &thread, const Instruction &exchange) {
  return thread.registers[placeOfSuccess(thread, exchange)].bits != 0;
}

Accepted<std::optional<GlobalAccess>> ThreadRunner::nextAccess(const Memory &memory,
                                                               const Thread &thread) {
  const Computation &computation = nextOf(thread).computation;
  const Operation op = computation.op;
  const bool isStore =
      op == Operation::Store || op == Operation::StoreTrunc || op == Operation::AtomicStore;
  if (!isStore && op != Operation::Load && op != Operation::AtomicLoad &&
      op != Operation::AtomicRmw && op != Operation::CmpXchg) {
    if (!staysWithinThread(thread)) {
      return rejectNext(thread, "a thread cannot use this " +
                                    executor_.program().label(*thread.frames.back().routine,
                                                              nextOf(thread).site));
    }
    return std::nullopt;
  }
  const Lane &pointer = nextOperand(thread, isStore ? 1 : 0);
  const Object *object = memory.find(pointer.object);
  if (object != nullptr && object->region == Region::Stack &&
      std::ranges::count(thread.stack, pointer.object) == 0) {
    return rejectNext(thread, "threads can share only globals, not each other's stacks");
  }
  if (object == nullptr || object->region != Region::Global || object->readOnly) {
    return std::nullopt;
  }
  const GlobalId global = memory.symbolAt(object->id)->id.global;
  if (!global) {
    return rejectNext(thread, "a thread cannot call a stub");
  }
  objects_[global.index] = object->id;
  const ValueType type = computation.result.isVoid() ? computation.operands[0] : computation.result;
  return describeAccess(nextOf(thread),
                        {global.index, static_cast<uint32_t>(pointer.bits), type.storeSize()});
}

/// Ops that reach memory or the host in other ways than by loads and stores do not.
bool ThreadRunner::staysWithinThread(const Thread &thread) {
  using enum Operation;
  const Operation op = nextOf(thread).computation.op;
  if (op == Call) {
    // The executor names the fault if there is no callee.
    const Checked<const Routine *> callee = executor_.calleeAt(nextOperand(thread, 0));
    return !callee ||
           ((*callee)->kind == Routine::Kind::Defined &&
            std::ranges::count((*callee)->parameters, Passing::ByValue, &Parameter::passing) == 0);
  }
  constexpr std::array kReachingOut{
      MemCpy, MemMove, MemSet, FillWithPattern, LoadIf,   StoreIf,    VaStart,     VaCopy,
      VaEnd,  VaArg,   Guard,  GuardNot,        ExitCall, PinnedLoad, PinnedStore, Bind};
  return std::ranges::count(kReachingOut, op) == 0;
}

std::span<Cell> ThreadRunner::cellsAt(World &world, const Location &location) const {
  Object &object = *world.memory.find(objects_.at(location.global));
  // An access out of bounds is rejected when it runs.
  const auto size = static_cast<uint32_t>(object.cells.size());
  const uint32_t begin = std::min(location.offset, size);
  const uint32_t end = std::min(begin + location.size, size);
  object.writtenBegin = std::min(object.writtenBegin, begin);
  object.writtenEnd = std::max(object.writtenEnd, end);
  return std::span(object.cells).subspan(begin, end - begin);
}

Accepted<> ThreadRunner::appendResults(Pattern &results, const World &world, const Thread &thread) {
  executor_.world() = world;
  if (std::optional<Rejection> rejection = executor_.findUncomparedResult(thread)) {
    return std::unexpected(*std::move(rejection));
  }
  executor_.appendResults(results, thread);
  return {};
}

void ThreadRunner::appendKeyOf(std::string &key, const World &world, const Thread &thread) {
  appendKey(key, thread.frames.size());
  for (const Frame &frame : thread.frames) {
    appendKey(key, frame.next);
  }
  appendLanes(key, thread.hasEnded() ? thread.results : thread.registers);
  for (const uint32_t object : thread.stack) {
    appendKeys<Cell>(key, world.memory.find(object)->cells);
  }
}

std::unexpected<Rejection> ThreadRunner::rejectNext(const Thread &thread,
                                                    std::string message) const {
  const uint32_t line =
      executor_.program().line(*thread.frames.back().routine, nextOf(thread).site);
  return std::unexpected(Rejection{Rejection::Kind::Undefined, std::move(message), line});
}

std::string ThreadRunner::describeDataRace(const Location &location) const {
  const Address place{.global = GlobalId{location.global}, .offset = location.offset};
  return "threads have a data race on " + formatAddress(executor_.program().outline(), place);
}

} // namespace lockstep::oracle
