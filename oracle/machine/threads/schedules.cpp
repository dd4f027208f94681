#include "oracle/machine/threads/schedules.h"

#include "oracle/machine/threads/schedule_text.h"
#include "oracle/machine/threads/store_buffers.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

namespace lockstep::oracle {
namespace {

using Move = StateGraph::Move;
using State = StoreBufferMachine::State;
using StopKind = ThreadAutomaton::Stop::Kind;

// Counts and not times, so that the answer does not depend on load. Each is worth about a second.
constexpr uint32_t kMaxStates = 200'000;
constexpr uint64_t kMaxSteps = 60'000;
constexpr uint32_t kStatesBetweenReports = 64;
/// A thread that needs more moves than this on its own is taken to be waiting for another.
constexpr size_t kMaxSerialMoves = 256;

class Explorer {
public:
  Explorer(const Module &module, MachineCode &artifact, std::span<const Call> threads,
           llvm::function_ref<bool(const Outcome &)> isRight)
      : module_(module), code_(artifact.code()), threads_(threads), isRight_(isRight),
        machine_(artifact, threads, kMaxSteps),
        graph_(StoreBufferMachine::keyOf(machine_.first())) {}

  Exploration run(llvm::function_ref<void()> onProgress) && {
    std::vector<uint32_t> order(threads_.size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t first = 0; first < order.size() && !result_.bad; ++first) {
      trySerially(order);
      std::ranges::rotate(order, order.begin() + 1);
    }
    // Breadth first, so that the schedule that is shown is a shortest one.
    std::deque<State> queue{machine_.first()};
    for (uint32_t number = 0; !queue.empty() && !result_.bad; ++number, queue.pop_front()) {
      if (graph_.size() > kMaxStates) {
        result_.incomplete = "it has too many states";
        break;
      }
      if (number % kStatesBetweenReports == 0) {
        onProgress();
      }
      expand(queue.front(), number, queue);
    }
    if (!result_.bad && result_.incomplete.empty()) {
      if (const std::optional<uint32_t> deadlock = graph_.findDeadlock()) {
        report(std::nullopt, graph_.pathTo(*deadlock));
      }
    }
    result_.states = graph_.size();
    return std::move(result_);
  }

private:
  void trySerially(std::span<const uint32_t> order) {
    State state = machine_.first();
    std::vector<Move> moves;
    const auto tryMove = [&](Move move) {
      const bool possible = moves.size() < kMaxSerialMoves && machine_.canMove(state, move);
      if (possible) {
        machine_.apply(state, move);
        moves.push_back(move);
      }
      return possible;
    };
    for (const uint32_t thread : order) {
      while (tryMove(StoreBufferMachine::landing(thread)) ||
             tryMove(StoreBufferMachine::running(thread))) {
      }
    }
    if (std::optional<Outcome> outcome = machine_.outcomeOf(state);
        outcome && !isRight_(*outcome)) {
      report(std::move(outcome), moves);
      result_.bad->serial = true;
    }
  }

  void expand(const State &state, uint32_t number, std::deque<State> &queue) {
    if (std::optional<Outcome> outcome = machine_.outcomeOf(state)) {
      graph_.markEnd(number);
      result_.outcomes.push_back(*outcome);
      if (!isRight_(*outcome)) {
        report(std::move(outcome), graph_.pathTo(number));
      }
      return;
    }
    if (machine_.findStop(state, StopKind::Endless) != nullptr) {
      report(std::nullopt, graph_.pathTo(number));
      return;
    }
    if (const ThreadAutomaton::Stop *stop = machine_.findStop(state, StopKind::Unknown)) {
      result_.incomplete = stop->reason;
      return;
    }
    for (Move move = 0; move < machine_.moveCount(); ++move) {
      if (machine_.canMove(state, move)) {
        State next = state;
        machine_.apply(next, move);
        if (graph_.connect(number, move, StoreBufferMachine::keyOf(next))) {
          queue.push_back(std::move(next));
        }
      }
    }
  }

  void report(std::optional<Outcome> outcome, std::span<const Move> moves) {
    result_.bad = {.outcome = std::move(outcome),
                   .text = formatSchedule(module_, code_, threads_, machine_, moves)};
  }

  const Module &module_;
  const LoadedCode &code_;
  std::span<const Call> threads_;
  llvm::function_ref<bool(const Outcome &)> isRight_;
  StoreBufferMachine machine_;
  StateGraph graph_;
  Exploration result_;
};

} // namespace

Exploration exploreSchedules(const Module &module, MachineCode &artifact,
                             std::span<const Call> threads,
                             llvm::function_ref<bool(const Outcome &)> isRight,
                             llvm::function_ref<void()> onProgress) {
  return Explorer(module, artifact, threads, isRight).run(onProgress);
}

} // namespace lockstep::oracle
