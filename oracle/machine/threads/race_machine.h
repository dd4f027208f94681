#pragma once

#include "oracle/machine/threads/reordering_thread.h"
#include "oracle/reference/interleavings/state_graph.h"

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// Threads of compiled code on a multi-copy atomic machine: there is one memory, and a write
/// reaches all other threads at once. Each move lets one access of one thread take effect.
class RaceMachine {
public:
  using Move = StateGraph::Move;
  using Stop = ThreadAutomaton::Stop;

  struct Member {
    uint32_t core = 0;
    /// The bytes that it has reserved and no rival has written since, in ascending order.
    Positions reserved;
  };

  struct State {
    Bytes memory;
    llvm::SmallVector<Member, 2> members;
  };

  struct Moved {
    State state;
    const ReorderingThread::Choice *choice = nullptr;
    const ThreadAutomaton::Transition *taken = nullptr;
  };

  RaceMachine(RaceCode &code, std::span<const Call> threads, uint64_t maxSteps);

  const State &first() const { return first_; }
  uint32_t threadCount() const { return static_cast<uint32_t>(threads_.size()); }
  const ReorderingThread &thread(uint32_t index) const { return threads_[index]; }

  /// A thread's choice 0 keeps to program order.
  uint32_t choiceCount(const State &state, uint32_t thread);
  Move moveOf(uint32_t thread, uint32_t choice) const { return choice * threadCount() + thread; }
  uint32_t threadOf(Move move) const { return move % threadCount(); }
  /// Nothing if memory or the other threads do not allow it.
  std::optional<Moved> apply(const State &state, Move move);
  /// Returns whether there are now more moves. If so, they all have new numbers.
  bool learnGuesses();

  /// Whether no thread rests on a guess.
  bool isFirm(const State &state) const;
  /// That of the first thread that has nothing pending and stands at such a stop.
  const Stop *findStop(const State &state, Stop::Kind kind) const;
  /// Nothing until every thread has ended and every access has taken effect.
  std::optional<Outcome> outcomeOf(const State &state) const;
  static std::string keyOf(const State &state);

private:
  const Stop *restingStop(const State &state, uint32_t thread) const;
  AccessBytes valueFor(const State &state, uint32_t thread,
                       const ReorderingThread::Choice &choice) const;
  bool mayWrite(const State &state, uint32_t thread, const Stop &stop) const;

  uint64_t stepsLeft_;
  std::deque<ReorderingThread> threads_;
  State first_;
};

} // namespace lockstep::oracle
