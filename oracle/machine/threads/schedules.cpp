#include "oracle/machine/threads/schedules.h"

#include "oracle/machine/threads/litmus_text.h"
#include "oracle/machine/threads/race_machine.h"
#include "oracle/machine/threads/schedule_text.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

namespace lockstep::oracle {
namespace {

// Counts and not times, so that the answer does not depend on load. Each is worth about a second.
constexpr uint32_t kMaxStates = 200'000;
constexpr uint64_t kMaxSteps = 60'000;
constexpr uint32_t kStatesBetweenReports = 64;
/// A thread that needs more moves than this on its own is taken to be waiting for another.
constexpr size_t kMaxSerialMoves = 256;

constexpr std::string_view kNeverEnds = "a thread never ends";

class Explorer {
public:
  Explorer(const Module &module, RaceCode &code, std::span<const Call> threads,
           llvm::function_ref<bool(const Outcome &)> isRight, llvm::function_ref<void()> onProgress)
      : module_(module), code_(code), threads_(threads), isRight_(isRight), onProgress_(onProgress),
        machine_(code, threads, kMaxSteps) {}

  Exploration run() && {
    std::vector<uint32_t> order(threads_.size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t first = 0; first < order.size() && !result_.bad; ++first) {
      trySerially(order);
      std::ranges::rotate(order, order.begin() + 1);
    }
    while (!result_.bad) {
      StateGraph graph(RaceMachine::keyOf(machine_.first()));
      exploreWithKnownGuesses(graph);
      result_.states = graph.size();
      if (result_.bad || graph.size() > kMaxStates) {
        break;
      }
      if (!machine_.learnGuesses()) {
        lookForDeadlock(graph);
        break;
      }
    }
    return std::move(result_);
  }

private:
  using Move = RaceMachine::Move;
  using State = RaceMachine::State;
  using StopKind = ThreadAutomaton::Stop::Kind;

  void trySerially(std::span<const uint32_t> order) {
    State state = machine_.first();
    std::vector<Move> moves;
    for (const uint32_t thread : order) {
      while (moves.size() < kMaxSerialMoves && machine_.choiceCount(state, thread) != 0) {
        std::optional<RaceMachine::Moved> moved = machine_.apply(state, machine_.moveOf(thread, 0));
        if (!moved) {
          return;
        }
        state = std::move(moved->state);
        moves.push_back(machine_.moveOf(thread, 0));
      }
    }
    if (std::optional<Outcome> outcome = machine_.outcomeOf(state);
        outcome && !isRight_(*outcome)) {
      report({.outcome = std::move(outcome), .serial = true}, moves);
    }
  }

  /// Breadth first, so that the schedule that is shown is a short one.
  void exploreWithKnownGuesses(StateGraph &graph) {
    result_.outcomes.clear();
    std::deque<State> queue{machine_.first()};
    for (uint32_t number = 0; !queue.empty() && !result_.bad; ++number, queue.pop_front()) {
      if (graph.size() > kMaxStates) {
        result_.incomplete = "it has too many states";
        return;
      }
      if (number % kStatesBetweenReports == 0) {
        onProgress_();
      }
      if (!isLast(queue.front(), number, graph)) {
        expand(queue.front(), number, graph, queue);
      }
    }
  }

  bool isLast(const State &state, uint32_t number, StateGraph &graph) {
    if (!machine_.isFirm(state)) {
      graph.excuse(number);
      return false;
    }
    if (std::optional<Outcome> outcome = machine_.outcomeOf(state)) {
      graph.markEnd(number);
      result_.outcomes.push_back(*outcome);
      if (!isRight_(*outcome)) {
        report({.outcome = std::move(outcome)}, graph.pathTo(number));
      }
    } else if (machine_.findStop(state, StopKind::Endless) != nullptr) {
      report({.mishap = std::string(kNeverEnds)}, graph.pathTo(number));
    } else if (const ThreadAutomaton::Stop *fault = machine_.findStop(state, StopKind::Fault)) {
      report({.mishap = "a thread " + fault->reason}, graph.pathTo(number));
    } else if (const ThreadAutomaton::Stop *stop = machine_.findStop(state, StopKind::Unknown)) {
      result_.incomplete = stop->reason;
    } else {
      return false;
    }
    return true;
  }

  void expand(const State &state, uint32_t number, StateGraph &graph, std::deque<State> &queue) {
    for (uint32_t thread = 0; thread < machine_.threadCount(); ++thread) {
      for (uint32_t choice = 0; choice < machine_.choiceCount(state, thread); ++choice) {
        const Move move = machine_.moveOf(thread, choice);
        std::optional<RaceMachine::Moved> moved = machine_.apply(state, move);
        if (moved && graph.connect(number, move, RaceMachine::keyOf(moved->state))) {
          queue.push_back(std::move(moved->state));
        }
      }
    }
  }

  void lookForDeadlock(const StateGraph &graph) {
    if (!result_.incomplete.empty()) {
      return;
    }
    if (const std::optional<uint32_t> deadlock = graph.findDeadlock()) {
      report({.mishap = std::string(kNeverEnds)}, graph.pathTo(*deadlock));
    }
  }

  void report(BadSchedule bad, std::span<const Move> moves) {
    const RecordedRun run = recordRun(machine_, moves);
    bad.text = formatSchedule(module_, code_, threads_, run);
    if (bad.outcome) {
      bad.litmusTest = formatLitmusTest(code_.rules(), run);
    }
    result_.bad = std::move(bad);
  }

  const Module &module_;
  RaceCode &code_;
  std::span<const Call> threads_;
  llvm::function_ref<bool(const Outcome &)> isRight_;
  llvm::function_ref<void()> onProgress_;
  RaceMachine machine_;
  Exploration result_;
};

} // namespace

Exploration exploreSchedules(const Module &module, RaceCode &code, std::span<const Call> threads,
                             llvm::function_ref<bool(const Outcome &)> isRight,
                             llvm::function_ref<void()> onProgress) {
  return Explorer(module, code, threads, isRight, onProgress).run();
}

} // namespace lockstep::oracle
