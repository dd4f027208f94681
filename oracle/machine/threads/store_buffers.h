#pragma once

#include "oracle/machine/threads/thread_automaton.h"
#include "oracle/reference/interleavings/state_graph.h"

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// Threads of compiled code under x86's memory model, total store order. A store waits in its
/// thread's buffer, where only that thread sees it, and reaches memory at any later time, in order.
/// A locked instruction or a fence waits until the buffer is empty, and then acts on memory at
/// once.
///
/// Every rule about atomic code follows from this. Without `lock`, another thread can write between
/// an update's read and the time that its write lands. Without a fence, a load overtakes a store.
class StoreBufferMachine {
public:
  /// Some bytes, and where they are in the memory image.
  struct Piece {
    std::span<const uint32_t> positions;
    AccessBytes bytes;
  };

  struct Core {
    uint32_t stop = 0;
    /// What a torn read has got so far.
    AccessBytes readSoFar;
    /// The oldest first.
    std::vector<Piece> buffer;
  };

  struct State {
    Bytes memory;
    std::vector<Core> cores;
  };

  /// What a move did.
  struct Event {
    uint32_t thread = 0;
    /// Null unless an instruction was completed.
    const ThreadAutomaton::Transition *transition = nullptr;
    bool locked = false;
    Piece read;
    Piece written;
  };

  /// A thread has two moves: its oldest store lands, or it goes on.
  static constexpr StateGraph::Move landing(uint32_t thread) { return 2 * thread; }
  static constexpr StateGraph::Move running(uint32_t thread) { return 2 * thread + 1; }

  StoreBufferMachine(MachineCode &artifact, std::span<const Call> threads, uint64_t maxSteps);

  const State &first() const { return first_; }
  uint32_t moveCount() const { return landing(static_cast<uint32_t>(threads_.size())); }
  bool canMove(const State &state, StateGraph::Move move) const;
  Event apply(State &state, StateGraph::Move move);

  const ThreadAutomaton &thread(size_t index) const { return threads_[index]; }
  /// The first thread that stands at such a stop.
  const ThreadAutomaton::Stop *findStop(const State &state, ThreadAutomaton::Stop::Kind kind) const;
  /// Nothing until every thread has ended and every store has landed.
  std::optional<Outcome> outcomeOf(const State &state) const;
  static std::string keyOf(const State &state);

private:
  Event run(State &state, uint32_t thread);

  TrapHandler handler_;
  uint64_t stepsLeft_;
  std::deque<ThreadAutomaton> threads_;
  State first_;
};

} // namespace lockstep::oracle
