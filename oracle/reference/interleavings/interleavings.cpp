#include "oracle/reference/interleavings/interleavings.h"

#include "backend/ir/try.h"
#include "oracle/case/outcome_text.h"
#include "oracle/case/race.h"
#include "oracle/reference/interleavings/sharing.h"
#include "oracle/reference/interleavings/state_graph.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/memory/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

namespace lockstep::oracle {
namespace {

// Each state holds a copy of all memory. These keep an exploration to about a tenth of a second.
constexpr uint32_t kMaxInterleavedStates = 10'000;
constexpr uint64_t kMaxExploredSteps = 1'000'000;
constexpr uint64_t kMaxGlobalBytes = 4096;
constexpr uint64_t kMaxStackBytes = 4096;
constexpr uint32_t kMaxCallDepth = 32;

template <typename T = void> using Accepted = std::expected<T, Rejection>;

std::unexpected<Rejection> reject(Rejection::Kind kind, std::string message) {
  return std::unexpected(Rejection{kind, std::move(message)});
}

const Instruction &nextOf(const Thread &thread) { return *thread.frames.back().next; }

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

class Interleaver {
public:
  Interleaver(std::unique_ptr<Program> program, std::span<const Call> calls,
              const ReferenceLimits &limits)
      : module_(program->outline()), calls_(calls), executor_(std::move(program), limits),
        maxSteps_(std::min(limits.steps, kMaxExploredSteps)) {}

  /// Returns false if there are too many states.
  Accepted<bool> exploreAll() {
    State first = LOCKSTEP_TRY(start());
    for (uint32_t thread = 0; thread < calls_.size(); ++thread) {
      LOCKSTEP_TRY(runToAccess(first, thread));
    }
    StateGraph graph(keyOf(first));
    std::deque<State> queue{std::move(first)};
    for (uint32_t number = 0; !queue.empty(); ++number, queue.pop_front()) {
      if (graph.size() > kMaxInterleavedStates || steps_ > maxSteps_) {
        return false;
      }
      LOCKSTEP_TRY(expand(queue.front(), number, graph, queue));
    }
    if (graph.findDeadlock()) {
      return reject(Rejection::Kind::Undefined, "under some schedule the threads never end");
    }
    if (sharing_.mixesSizes()) {
      return reject(Rejection::Kind::Undefined, "threads share atomics that overlap only in part");
    }
    return true;
  }

  /// One schedule, in which each thread in turn runs this many instructions.
  Accepted<> runInTurns(uint64_t turn) {
    State state = LOCKSTEP_TRY(start());
    while (!hasEnded(state)) {
      for (Member &member : state.members) {
        LOCKSTEP_TRY(run(state, member.thread, turn));
      }
    }
    steps_ += state.world.steps;
    return recordOutcome(state);
  }

  std::vector<Expectation> takeOutcomes() { return std::move(outcomes_); }
  const Sharing &sharing() const { return sharing_; }
  uint64_t steps() const { return steps_; }

private:
  struct Member {
    Thread thread;
    /// What it stands before, unless it has ended.
    std::optional<GlobalAccess> next;
    std::vector<GlobalAccess> sinceFence;
  };
  struct State {
    World world;
    std::vector<Member> members;
  };

  std::unexpected<Rejection> rejectNext(const Thread &thread, std::string message) const {
    const uint32_t line =
        executor_.program().line(*thread.frames.back().routine, nextOf(thread).site);
    return std::unexpected(Rejection{Rejection::Kind::Undefined, std::move(message), line});
  }

  static bool hasEnded(const State &state) {
    return std::ranges::all_of(state.members,
                               [](const Member &member) { return member.thread.hasEnded(); });
  }

  Accepted<State> start() {
    executor_.world().reset();
    std::vector<Member> members(calls_.size());
    for (size_t index = 0; index < calls_.size(); ++index) {
      LOCKSTEP_TRY(executor_.start(members[index].thread, calls_[index]));
    }
    return State{executor_.world(), std::move(members)};
  }

  Accepted<> run(State &state, Thread &thread, uint64_t count) {
    std::swap(executor_.world(), state.world);
    Accepted<> done = executor_.run(thread, count);
    std::swap(executor_.world(), state.world);
    return done;
  }

  Accepted<> expand(const State &state, uint32_t number, StateGraph &graph,
                    std::deque<State> &queue) {
    if (hasEnded(state)) {
      graph.markEnd(number);
      return recordOutcome(state);
    }
    for (uint32_t thread = 0; thread < calls_.size(); ++thread) {
      if (!state.members[thread].next) {
        continue;
      }
      LOCKSTEP_TRY(checkForDataRace(state, thread));
      State next = state;
      Member &member = next.members[thread];
      sharing_.record(thread, *member.next, member.sinceFence);
      ++steps_;
      LOCKSTEP_TRY(run(next, member.thread, 1));
      LOCKSTEP_TRY(runToAccess(next, thread));
      if (graph.connect(number, thread, keyOf(next))) {
        queue.push_back(std::move(next));
      }
    }
    return {};
  }

  /// With sequential consistency, a data race shows as two conflicting accesses that are both next.
  Accepted<> checkForDataRace(const State &state, uint32_t thread) const {
    const Member &member = state.members[thread];
    for (const Member &other : state.members) {
      if (&other != &member && other.next && !member.next->isAtomic() &&
          member.next->conflictsWith(*other.next)) {
        const Location &location = member.next->location;
        const Address place{.global = GlobalId{location.global}, .offset = location.offset};
        return rejectNext(member.thread,
                          "threads have a data race on " + formatAddress(module_, place));
      }
    }
    return {};
  }

  /// No other thread can tell when the instructions in between are run.
  Accepted<> runToAccess(State &state, uint32_t thread) {
    Member &member = state.members[thread];
    member.next.reset();
    while (!member.thread.hasEnded()) {
      member.next = LOCKSTEP_TRY(nextAccess(state.world.memory, member.thread));
      if (member.next) {
        return {};
      }
      if (++steps_ > kMaxExploredSteps + maxSteps_) {
        return reject(Rejection::Kind::LimitExceeded, "a thread runs too long on its own");
      }
      if (nextOf(member.thread).computation.op == Operation::Fence &&
          nextOf(member.thread).ordering == Ordering::SeqCst) {
        member.sinceFence.clear();
      }
      LOCKSTEP_TRY(run(state, member.thread, 1));
    }
    member.sinceFence.clear();
    return {};
  }

  Accepted<std::optional<GlobalAccess>> nextAccess(const Memory &memory, const Thread &thread) {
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
    const ValueType type =
        computation.result.isVoid() ? computation.operands[0] : computation.result;
    return describeAccess(nextOf(thread),
                          {global.index, static_cast<uint32_t>(pointer.bits), type.storeSize()});
  }

  /// Ops that reach memory or the host in other ways than by loads and stores do not.
  bool staysWithinThread(const Thread &thread) {
    using enum Operation;
    const Operation op = nextOf(thread).computation.op;
    if (op == Call) {
      // The executor names the fault if there is no callee.
      const Checked<const Routine *> callee = executor_.calleeAt(nextOperand(thread, 0));
      return !callee || ((*callee)->kind == Routine::Kind::Defined &&
                         std::ranges::count((*callee)->parameters, Passing::ByValue,
                                            &Parameter::passing) == 0);
    }
    constexpr std::array kReachingOut{
        MemCpy, MemMove, MemSet, FillWithPattern, LoadIf,   StoreIf,    VaStart,     VaCopy,
        VaEnd,  VaArg,   Guard,  GuardNot,        ExitCall, PinnedLoad, PinnedStore, Bind};
    return std::ranges::count(kReachingOut, op) == 0;
  }

  std::string keyOf(const State &state) const {
    std::string key;
    for (const auto &[object, size] : state.world.memory.compared()) {
      appendKeys<Cell>(key, state.world.memory.find(object)->cells);
    }
    for (const auto &[thread, next, sinceFence] : state.members) {
      appendKey(key, thread.frames.size());
      for (const Frame &frame : thread.frames) {
        appendKey(key, frame.next);
      }
      appendLanes(key, thread.hasEnded() ? thread.results : thread.registers);
      for (const uint32_t object : thread.stack) {
        appendKeys<Cell>(key, state.world.memory.find(object)->cells);
      }
      appendKeys<GlobalAccess>(key, sinceFence);
    }
    return key;
  }

  Accepted<> recordOutcome(const State &state) {
    executor_.world() = state.world;
    Expectation outcome{Pattern{}, Pattern{}, "", std::vector<Exit<Pattern>>{}};
    state.world.memory.writePatternOfGlobals(*outcome.memory);
    for (const Member &member : state.members) {
      if (std::optional<Rejection> rejection = executor_.findUncomparedResult(member.thread)) {
        return std::unexpected(*std::move(rejection));
      }
      executor_.appendResults(*outcome.results, member.thread);
    }
    if (std::ranges::find(outcomes_, outcome) == outcomes_.end()) {
      outcomes_.push_back(std::move(outcome));
    }
    return {};
  }

  const Module &module_;
  std::span<const Call> calls_;
  Executor executor_;
  uint64_t maxSteps_;
  uint64_t steps_ = 0;
  Sharing sharing_;
  std::vector<Expectation> outcomes_;
};

} // namespace

std::expected<RaceAnswer, Rejection> answerRace(const Case &subject, uint32_t firstCall,
                                                const ReferenceLimits &limits, uint64_t &steps) {
  const std::span<const Call> threads = groupAt(subject.calls, firstCall);
  std::unique_ptr<Program> program = programOf(subject)({});
  if (threads.size() > kMaxThreads || !fitsWithin(*program, kMaxGlobalBytes)) {
    return reject(Rejection::Kind::LimitExceeded,
                  fmt::format("a race may have {} threads and {} bytes of globals", kMaxThreads,
                              kMaxGlobalBytes));
  }
  ReferenceLimits small = limits;
  small.stackBytes = std::min(limits.stackBytes, kMaxStackBytes);
  small.callDepth = std::min(limits.callDepth, kMaxCallDepth);
  Interleaver interleaver(std::move(program), threads, small);
  RaceAnswer answer{.firstCall = firstCall, .threads = static_cast<uint32_t>(threads.size())};
  answer.exhaustive = LOCKSTEP_TRY(interleaver.exploreAll());
  answer.onlyRightOnes = answer.exhaustive && interleaver.sharing().isSequentiallyConsistent();

  const auto judges = [&](const RaceClaim &claim) { return claim.race == threads.front().race; };
  if (!answer.onlyRightOnes && std::ranges::none_of(subject.claims, judges)) {
    return reject(Rejection::Kind::LimitExceeded,
                  fmt::format("the threads {}, so the reference cannot list their right outcomes: "
                              "state one with '==' or 'never:'",
                              answer.exhaustive ? "use weak orderings on several shared objects"
                                                : "have too many interleavings"));
  }
  if (!answer.exhaustive) {
    // Primes, so that turns end at ever different places in a loop.
    for (const uint64_t turn : {7, 1009}) {
      LOCKSTEP_TRY(interleaver.runInTurns(turn));
    }
  }
  answer.outcomes = interleaver.takeOutcomes();
  steps += interleaver.steps();
  return answer;
}

} // namespace lockstep::oracle
