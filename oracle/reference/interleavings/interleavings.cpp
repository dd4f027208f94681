#include "oracle/reference/interleavings/interleavings.h"

#include "backend/ir/try.h"
#include "oracle/case/race.h"
#include "oracle/reference/interleavings/sharing.h"
#include "oracle/reference/interleavings/state_graph.h"
#include "oracle/reference/interleavings/thread_runner.h"
#include "oracle/reference/interleavings/weak_outcomes.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/memory/pattern.h"

#include <fmt/format.h>

#include <algorithm>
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

void addIfNew(std::vector<Expectation> &outcomes, Expectation outcome) {
  if (std::ranges::find(outcomes, outcome) == outcomes.end()) {
    outcomes.push_back(std::move(outcome));
  }
}

class Interleaver {
public:
  Interleaver(ThreadRunner &runner, std::span<const Call> calls, const ReferenceLimits &limits)
      : runner_(runner), calls_(calls), maxSteps_(std::min(limits.steps, kMaxExploredSteps)) {}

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
      return rejectRace(Rejection::Kind::Undefined, "under some schedule the threads never end");
    }
    if (sharing_.mixesSizes()) {
      return rejectRace(Rejection::Kind::Undefined,
                        "threads share atomics that overlap only in part");
    }
    return true;
  }

  /// One schedule, in which each thread in turn runs this many instructions.
  Accepted<> runInTurns(uint64_t turn) {
    State state = LOCKSTEP_TRY(start());
    while (!hasEnded(state)) {
      for (Member &member : state.members) {
        LOCKSTEP_TRY(runner_.run(state.world, member.thread, turn));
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

  static bool hasEnded(const State &state) {
    return std::ranges::all_of(state.members,
                               [](const Member &member) { return member.thread.hasEnded(); });
  }

  Accepted<State> start() {
    State state{runner_.firstWorld()};
    for (const Call &call : calls_) {
      state.members.push_back({LOCKSTEP_TRY(runner_.start(state.world, call))});
    }
    return state;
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
      const bool mayFail = nextOf(state.members[thread].thread).isWeak;
      for (uint32_t way = 0; way < (mayFail ? 2 : 1); ++way) {
        State next = LOCKSTEP_TRY(afterAccess(state, thread, way != 0));
        if (graph.connect(number, thread, keyOf(next))) {
          queue.push_back(std::move(next));
        }
      }
    }
    return {};
  }

  Accepted<State> afterAccess(State state, uint32_t thread, bool failsSpuriously) {
    Member &member = state.members[thread];
    sharing_.record(thread, *member.next, member.sinceFence);
    ++steps_;
    LOCKSTEP_TRY(failsSpuriously
                     ? runner_.failSpuriously(state.world, member.thread, member.next->location)
                     : runner_.run(state.world, member.thread, 1));
    LOCKSTEP_TRY(runToAccess(state, thread));
    return state;
  }

  /// With sequential consistency, a data race shows as two conflicting accesses that are both next.
  Accepted<> checkForDataRace(const State &state, uint32_t thread) const {
    const Member &member = state.members[thread];
    for (const Member &other : state.members) {
      if (&other != &member && other.next && !member.next->isAtomic() &&
          member.next->conflictsWith(*other.next)) {
        return runner_.rejectNext(member.thread, runner_.describeDataRace(member.next->location));
      }
    }
    return {};
  }

  /// No other thread can tell when the instructions in between are run.
  Accepted<> runToAccess(State &state, uint32_t thread) {
    Member &member = state.members[thread];
    member.next.reset();
    while (!member.thread.hasEnded()) {
      member.next = LOCKSTEP_TRY(runner_.nextAccess(state.world.memory, member.thread));
      if (member.next) {
        return {};
      }
      if (++steps_ > kMaxExploredSteps + maxSteps_) {
        return rejectRace(Rejection::Kind::LimitExceeded, "a thread runs too long on its own");
      }
      if (nextOf(member.thread).computation.op == Operation::Fence &&
          nextOf(member.thread).ordering == Ordering::SeqCst) {
        member.sinceFence.clear();
      }
      LOCKSTEP_TRY(runner_.run(state.world, member.thread, 1));
    }
    member.sinceFence.clear();
    return {};
  }

  std::string keyOf(const State &state) const {
    std::string key;
    for (const auto &[object, size] : state.world.memory.compared()) {
      appendKeys<Cell>(key, state.world.memory.find(object)->cells);
    }
    for (const auto &[thread, next, sinceFence] : state.members) {
      ThreadRunner::appendKeyOf(key, state.world, thread);
      appendKeys<GlobalAccess>(key, sinceFence);
    }
    return key;
  }

  Accepted<> recordOutcome(const State &state) {
    Expectation outcome{Pattern{}, Pattern{}, "", std::vector<Exit<Pattern>>{}};
    state.world.memory.writePatternOfGlobals(*outcome.memory);
    for (const Member &member : state.members) {
      LOCKSTEP_TRY(runner_.appendResults(*outcome.results, state.world, member.thread));
    }
    addIfNew(outcomes_, std::move(outcome));
    return {};
  }

  ThreadRunner &runner_;
  std::span<const Call> calls_;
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
    return rejectRace(Rejection::Kind::LimitExceeded,
                      fmt::format("a race may have {} threads and {} bytes of globals", kMaxThreads,
                                  kMaxGlobalBytes));
  }
  ReferenceLimits small = limits;
  small.stackBytes = std::min(limits.stackBytes, kMaxStackBytes);
  small.callDepth = std::min(limits.callDepth, kMaxCallDepth);
  ThreadRunner runner(std::move(program), small);
  Interleaver interleaver(runner, threads, small);
  RaceAnswer answer{.firstCall = firstCall, .threads = static_cast<uint32_t>(threads.size())};
  answer.exhaustive = LOCKSTEP_TRY(interleaver.exploreAll());
  answer.onlyRightOnes = answer.exhaustive && interleaver.sharing().isSequentiallyConsistent();
  WeakOutcomes weak{.obstacle = "have too many interleavings"};
  if (answer.exhaustive && !answer.onlyRightOnes) {
    weak = LOCKSTEP_TRY(listWeakOutcomes(runner, threads));
    answer.onlyRightOnes = weak.obstacle.empty();
  }

  const auto judges = [&](const RaceClaim &claim) { return claim.race == threads.front().race; };
  if (!answer.onlyRightOnes && std::ranges::none_of(subject.claims, judges)) {
    return rejectRace(
        Rejection::Kind::LimitExceeded,
        fmt::format("the threads {}, so the reference cannot list their right outcomes: "
                    "state one with '==' or 'never:'",
                    weak.obstacle));
  }
  if (!answer.exhaustive) {
    // Primes, so that turns end at ever different places in a loop.
    for (const uint64_t turn : {7, 1009}) {
      LOCKSTEP_TRY(interleaver.runInTurns(turn));
    }
  }
  answer.outcomes = interleaver.takeOutcomes();
  for (Expectation &outcome : weak.outcomes) {
    addIfNew(answer.outcomes, std::move(outcome));
  }
  steps += interleaver.steps();
  return answer;
}

} // namespace lockstep::oracle
